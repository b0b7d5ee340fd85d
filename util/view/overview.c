// SPDX-License-Identifier: GPL-2.0-only
#include "util/view/overview.h"

void overview_begin(struct overview *overview, const char *key, const char *title,
		    const struct column *columns, size_t column_count)
{
	ARRAY_PUSH(&overview->sections, (struct overview_section){ key, title, .columns = columns,
								   .column_count = column_count });
}

void overview_add_field(struct overview *overview, struct overview_field field)
{
	ARRAY_PUSH(&ARRAY_LAST(&overview->sections)->fields, field);
}

void overview_add_row(struct overview *overview, const struct cell *cells)
{
	struct overview_section *section = ARRAY_LAST(&overview->sections);

	for (size_t i = 0; i < section->column_count; i++)
		ARRAY_PUSH(&section->cells, cells[i]);
}

static struct cell cell_at(const struct table *table, size_t row, size_t column,
			   struct arena *arena UNUSED)
{
	const struct overview_section *section = table->context;

	return section->cells.items[row * section->column_count + column];
}

struct table overview_table(const struct overview_section *section)
{
	return (struct table){
		.key = section->key,
		.title = section->title,
		.columns = section->columns,
		.column_count = section->column_count,
		.row_count = section->cells.count / section->column_count,
		.cell = cell_at,
		.context = section,
	};
}

void overview_fini(struct overview *overview)
{
	ARRAY_FOR_EACH(section, &overview->sections) {
		ARRAY_FREE(&section->fields);
		ARRAY_FREE(&section->cells);
	}
	ARRAY_FREE(&overview->sections);
	arena_fini(&overview->arena);
}
