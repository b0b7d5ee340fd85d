// SPDX-License-Identifier: GPL-2.0-only
/* Intel Processor Trace: its control flow, and the PEBS samples that it carries. */
#pragma once

#include "util/sample/aux_decoder.h"
#include "util/sample/aux_dumper.h"

extern const struct aux_decoder pt_decoder;
extern const struct aux_dumper pt_dumper;
