// SPDX-License-Identifier: GPL-2.0-only
/* Intel Branch Trace Store: the source and target of each taken branch, and no times. */
#pragma once

#include "util/sample/aux_decoder.h"
#include "util/sample/aux_dumper.h"

extern const struct aux_decoder bts_decoder;
extern const struct aux_dumper bts_dumper;
