// SPDX-License-Identifier: GPL-2.0-only
/* Setters for options whose values may carry a unit. */
#pragma once

#include "cmd/options/options.h"

/* These store nanoseconds in a uint64_t; the name gives the unit of a bare number. */
option_setter option_set_milliseconds;
option_setter option_set_seconds, option_set_nanoseconds; /* more than 0 */

option_setter option_set_buffer_sizes; /* struct buffer_sizes, from "DATA[,AUX]" */
option_setter option_set_percentage; /* double, from 0 to 1 */
