// SPDX-License-Identifier: GPL-2.0-only
/* One entry of a sample's branch stack. */
#pragma once

#include "util/base/cursor.h"
#include "util/view/sample_row.h"

/* Of the two places, it sets only the addresses. */
struct row_branch branch_entry_read(struct cursor *in);
