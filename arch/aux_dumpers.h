// SPDX-License-Identifier: GPL-2.0-only
/* The traces whose packets can be dumped. The list ends with NULL. */
#pragma once

#include "util/sample/aux_dumper.h"

extern const struct aux_dumper *const arch_aux_dumpers[];
