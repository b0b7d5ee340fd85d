// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/table_text.h"

#include "ui/format/notes_text.h"
#include "ui/format/table_layout.h"
#include "util/base/scoped.h"

static void draw_title(struct sheet *sheet, const char *title)
{
	if (title)
		sheet_wrap(sheet, STYLE_STRONG, title);
}

void table_print(const struct printer *printer, const struct table *table)
{
	SCOPED(sheet) sheet = printer_sheet(printer);
	SCOPED(table_layout) layout = { 0 };

	table_layout_init(&layout, table);
	for (size_t row = 0; row < table->row_count; row++)
		table_layout_measure(&layout, row);
	draw_title(&sheet, table->title);
	table_layout_draw_head(&layout, &sheet);
	for (size_t row = 0; row < table->row_count; row++) {
		table_layout_draw_row(&layout, &sheet, row);
		printer_flush(printer, &sheet);
	}
	printer_flush(printer, &sheet);
}

void table_set_print(const struct printer *printer, const struct table_set *set)
{
	SCOPED(sheet) sheet = printer_sheet(printer);

	draw_title(&sheet, set->title);
	for (size_t i = 0; i < set->table_count; i++) {
		if (i || set->title)
			sheet_end_row(&sheet);
		printer_flush(printer, &sheet);
		table_print(printer, &set->tables[i]);
	}
	notes_draw(&sheet, set->notes, NOTE_REMARK);
	printer_flush(printer, &sheet);
}
