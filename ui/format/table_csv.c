// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/table_csv.h"

#include "util/base/scoped.h"

void csv_table_keys(struct csv *csv, const struct table *table)
{
	for (size_t i = 0; i < table->column_count; i++)
		csv_text(csv, table->columns[i].key);
}

void csv_table_cells(struct csv *csv, const struct table *table, size_t row)
{
	SCOPED(arena) arena = { 0 };

	for (size_t i = 0; i < table->column_count; i++)
		csv_cell(csv, table->cell(table, row, i, &arena));
}

void table_set_write_csv(FILE *out, const struct table_set *set)
{
	struct csv csv = { out };

	for (size_t i = 0; i < set->table_count; i++) {
		if (i)
			csv_end_row(&csv);
		csv_table_keys(&csv, &set->tables[i]);
		csv_end_row(&csv);
		for (size_t row = 0; row < set->tables[i].row_count; row++) {
			csv_table_cells(&csv, &set->tables[i], row);
			csv_end_row(&csv);
		}
	}
}
