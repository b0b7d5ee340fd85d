// SPDX-License-Identifier: GPL-2.0-only
/* Setters that add to a struct id_set, from a list such as "0-3,8" or from file://PATH. */
#pragma once

#include "cmd/options/options.h"

option_setter option_add_tasks, option_add_cpus;
