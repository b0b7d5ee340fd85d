// SPDX-License-Identifier: GPL-2.0-only
/* Arm SPE packets in the words of perf's dump. */
#pragma once

#include "util/sample/aux_dumper.h"

extern const struct aux_dumper spe_dumper;
