// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/table_json.h"

#include "util/base/scoped.h"

static void write_level(struct json *json, const char *key, const struct notes *notes,
			enum note_level level)
{
	json_break(json);
	json_begin_array(json, key);
	if (notes)
		ARRAY_FOR_EACH(note, &notes->list)
			if (note->level == level)
				json_string(json, NULL, note->text);
	json_end_array(json);
}

void json_cell(struct json *json, const char *key, struct cell cell)
{
	if (cell.type == CELL_COUNT)
		json_u64(json, key, cell.number);
	else if (cell.type == CELL_HEX)
		json_hex(json, key, cell.number);
	else if (cell.type == CELL_SHARE)
		json_double(json, key, cell.share);
	else if (cell.type == CELL_MEAN)
		json_double(json, key, cell.mean);
	else
		json_string(json, key, cell.type == CELL_TEXT ? cell.text : NULL);
}

void json_row_members(struct json *json, const struct table *table, size_t row)
{
	SCOPED(arena) arena = { 0 };

	for (size_t i = 0; i < table->column_count; i++)
		json_cell(json, table->columns[i].key, table->cell(table, row, i, &arena));
}

void json_table(struct json *json, const char *key, const struct table *table)
{
	json_begin_array(json, key);
	for (size_t row = 0; row < table->row_count; row++) {
		json_break(json);
		json_begin_object(json, NULL);
		json_row_members(json, table, row);
		json_end_object(json);
	}
	json_end_array(json);
}

void json_notes(struct json *json, const struct notes *notes)
{
	write_level(json, "warnings", notes, NOTE_WARNING);
	write_level(json, "notes", notes, NOTE_REMARK);
}

void table_set_write_json(FILE *out, const struct table_set *set)
{
	struct json json = { out };

	json_begin_object(&json, NULL);
	json_u64(&json, "schema", JSON_SCHEMA);
	for (size_t i = 0; i < set->table_count; i++) {
		json_break(&json);
		json_table(&json, set->tables[i].key, &set->tables[i]);
	}
	json_notes(&json, set->notes);
	json_end_object(&json);
}
