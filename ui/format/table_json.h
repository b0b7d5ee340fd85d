// SPDX-License-Identifier: GPL-2.0-only
/* Tables and notes as JSON. */
#pragma once

#include "ui/format/json.h"
#include "util/view/table.h"

void json_cell(struct json *json, const char *key, struct cell cell);

/* Adds the cells of @row to the open object. */
void json_row_members(struct json *json, const struct table *table, size_t row);

/* An array with an object for each row. */
void json_table(struct json *json, const char *key, const struct table *table);

/* The members "warnings" and "notes". @notes may be NULL. */
void json_notes(struct json *json, const struct notes *notes);

/* One object: "schema", each table under its key, and the notes. */
void table_set_write_json(FILE *out, const struct table_set *set);
