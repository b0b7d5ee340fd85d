// SPDX-License-Identifier: GPL-2.0-only
#include "ui/diff/diff_json.h"

#include "ui/c2c/findings_json.h"
#include "ui/format/table_json.h"

static void write_recording(struct json *json, const char *key, const struct findings *findings)
{
	json_begin_object(json, key);
	json_string(json, "file", findings->file);
	json_string(json, "source", source_traits[findings->source].name);
	json_u64(json, "samples", counts_get(&findings->summary, COUNTER_SAMPLES));
	json_bool(json, "conclusive", !findings->doubts);
	json_string(json, "why_inconclusive", findings->why_inconclusive);
	json_end_object(json);
}

static void write_line(struct json *json, const char *key, const struct finding *side,
		       const struct findings *findings)
{
	if (side)
		json_line(json, key, findings, side->lines[0], (struct json_extras){ 0 });
	else
		json_null(json, key);
}

static void write_total(struct json *json, const char *key, const struct finding *side)
{
	const struct line_summary *total = side ? side->total : &(struct line_summary){ 0 };

	json_begin_object(json, key);
	json_u64(json, "lines", side ? side->line_count : 0);
	json_u64(json, "samples", total->samples);
	json_double(json, "share", total->share);
	json_double(json, "contended_share", total->contended_share);
	json_end_object(json);
}

static void write_entry(struct json *json, const struct diff *diff, const struct diff_entry *entry)
{
	json_break(json);
	json_begin_object(json, NULL);
	json_string(json, "change", change_name(entry->change));
	json_string(json, "key", diff_entry_key(entry));
	json_bool(json, "unproven", entry->unproven);
	write_total(json, "before_total", entry->before);
	write_total(json, "after_total", entry->after);
	write_line(json, "before", entry->before, diff->before);
	write_line(json, "after", entry->after, diff->after);
	json_end_object(json);
}

void diff_write_json(FILE *out, const struct diff *diff)
{
	struct json json = { out };

	json_begin_object(&json, NULL);
	json_u64(&json, "schema", JSON_SCHEMA);
	json_bool(&json, "conclusive", !diff->inconclusive && !diff->after->doubts);
	write_recording(&json, "before", diff->before);
	write_recording(&json, "after", diff->after);
	json_begin_array(&json, "findings");
	for (size_t i = 0; i < diff->entry_count; i++)
		write_entry(&json, diff, &diff->entries[i]);
	json_end_array(&json);
	json_notes(&json, diff->notes);
	json_end_object(&json);
}
