// SPDX-License-Identifier: GPL-2.0-only
/* A diff as a table with a row for each finding, for CSV and HTML. */
#pragma once

#include "ui/diff/diff_words.h"

/* It must not outlive @names. */
struct table diff_table(struct diff_names *names);
