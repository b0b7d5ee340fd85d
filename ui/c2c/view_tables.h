// SPDX-License-Identifier: GPL-2.0-only
/* Function pairs, the matrix and the history as tables. They keep the pointer that they get. */
#pragma once

#include "util/view/findings.h"
#include "util/view/table.h"

struct table pair_table(const struct function_pairs *pairs);
/* A row for each cell of the matrix. */
struct table matrix_table(const struct contention_matrix *matrix, enum matrix_axis axis);
/* A row for each slot. */
struct table history_table(const struct contention_history *history);
