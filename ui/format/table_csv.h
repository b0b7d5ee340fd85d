// SPDX-License-Identifier: GPL-2.0-only
/* Tables as CSV, headed by their columns' keys. */
#pragma once

#include "ui/format/csv.h"

/* Both add cells to the open row, so that a caller can put its own in front. */
void csv_table_keys(struct csv *csv, const struct table *table);
void csv_table_cells(struct csv *csv, const struct table *table, size_t row);

/* An empty line parts the tables. */
void table_set_write_csv(FILE *out, const struct table_set *set);
