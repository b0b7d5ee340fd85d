// SPDX-License-Identifier: GPL-2.0-only
/* Intel Processor Trace as a carrier of PEBS samples. The control flow in it is not decoded. */
#pragma once

#include "util/sample/aux_decoder.h"
#include "util/sample/aux_dumper.h"

extern const struct aux_decoder pt_decoder;
extern const struct aux_dumper pt_dumper;
