// SPDX-License-Identifier: GPL-2.0-only
/* Arm SPE records as samples. */
#pragma once

#include "util/sample/aux_decoder.h"

extern const struct aux_decoder spe_decoder;
