// SPDX-License-Identifier: GPL-2.0-only
/* Finds where a function's `switch` and computed `goto` may lead, which no instruction names. */
#pragma once

#include "util/symbol/dataflow/function.h"

/* Fills in function->indirect. A false target costs a name, a missed one may give a wrong name. */
void function_find_indirect_targets(struct function *function);
