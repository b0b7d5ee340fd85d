// SPDX-License-Identifier: GPL-2.0-only
#include "ui/info/overview.h"

#include <inttypes.h>

#include "ui/format/notes_text.h"
#include "ui/format/table_json.h"
#include "ui/format/table_text.h"
#include "util/base/scoped.h"

enum {
	INDENT = 2,
	VALUE_COLUMN = 24,
};

static bool is_shown(const struct overview_field *field)
{
	return field->label && field->value.type != CELL_UNKNOWN;
}

static void draw_field(struct sheet *sheet, const struct overview_field *field)
{
	sheet_pad(sheet, INDENT);
	sheet_printf(sheet, STYLE_FAINT, "%s ", field->label);
	sheet_pad(sheet, VALUE_COLUMN);
	if (field->text || field->value.type == CELL_TEXT) {
		sheet_wrap(sheet, STYLE_PLAIN, field->text ? field->text : field->value.text);
		return;
	}
	if (field->value.type == CELL_SHARE)
		sheet_printf(sheet, STYLE_PLAIN, "%.2f%%", 100 * field->value.share);
	else
		sheet_printf(sheet, STYLE_PLAIN, "%" PRIu64, field->value.number);
	sheet_end_row(sheet);
}

static bool has_content(const struct overview_section *section)
{
	ARRAY_FOR_EACH(field, &section->fields)
		if (is_shown(field))
			return true;
	return section->cells.count;
}

static void print_section(const struct printer *printer, const struct overview_section *section,
			  struct sheet *sheet)
{
	if (section->columns) {
		struct table table = overview_table(section);

		printer_flush(printer, sheet);
		table_print(printer, &table);
		return;
	}
	sheet_wrap(sheet, STYLE_STRONG, section->title);
	ARRAY_FOR_EACH(field, &section->fields)
		if (is_shown(field))
			draw_field(sheet, field);
}

void overview_print(const struct printer *printer, const struct overview *overview,
		    const struct notes *notes)
{
	SCOPED(sheet) sheet = printer_sheet(printer);

	ARRAY_FOR_EACH(section, &overview->sections) {
		if (!section->title || !has_content(section))
			continue;
		if (section != overview->sections.items)
			sheet_end_row(&sheet);
		print_section(printer, section, &sheet);
	}
	notes_draw(&sheet, notes, NOTE_REMARK);
	printer_flush(printer, &sheet);
}

static void write_section(struct json *json, const struct overview_section *section)
{
	if (section->columns) {
		struct table table = overview_table(section);

		json_table(json, section->key, &table);
		return;
	}
	if (!section->fields.count) {
		json_null(json, section->key);
		return;
	}
	json_begin_object(json, section->key);
	ARRAY_FOR_EACH(field, &section->fields)
		if (field->key)
			json_cell(json, field->key, field->value);
	json_end_object(json);
}

void overview_write_json(FILE *out, const struct overview *overview, const struct notes *notes)
{
	struct json json = { out };

	json_begin_object(&json, NULL);
	json_u64(&json, "schema", JSON_SCHEMA);
	ARRAY_FOR_EACH(section, &overview->sections) {
		if (!section->key)
			continue;
		json_break(&json);
		write_section(&json, section);
	}
	json_break(&json);
	json_notes(&json, notes);
	json_end_object(&json);
}
