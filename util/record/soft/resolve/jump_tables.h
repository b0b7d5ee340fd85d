// SPDX-License-Identifier: GPL-2.0-only
/* Finds the targets of `switch` and of computed `goto`, which no instruction names. */
#pragma once

#include "util/record/soft/resolve/swept_code.h"

/*
 * Adds as targets all that @addr would lead to if it were a label or a table. A false target costs
 * a sample its address, a missed one gives it a wrong address: so this errs towards too many.
 */
void jump_table_follow(struct swept_code *code, const struct code_source *source, uint64_t addr);
