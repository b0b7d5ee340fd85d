// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/findings_json.h"

#include "ui/c2c/counter_table.h"
#include "ui/c2c/queries.h"
#include "ui/format/profile_json.h"
#include "ui/format/table_json.h"
#include "util/base/scoped.h"

static void write_ids(struct json *json, const char *key, struct id_list list)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < list.count; i++)
		json_i64(json, NULL, list.ids[i]);
	json_end_array(json);
}

static void write_counts(struct json *json, const char *key, const struct access_counts *counts)
{
	json_begin_object(json, key);
	for (const struct counter_column *it = counter_columns; it->column.key; it++)
		json_u64(json, it->column.key, counts_get(counts, it->counter));
	json_end_object(json);
}

static void write_object(struct json *json, const struct line_object *object)
{
	json_begin_object(json, NULL);
	json_string(json, "kind", object_kind_name(object->kind));
	json_string(json, "name", object->name);
	json_string(json, "type", object->type);
	json_string(json, "allocator", object->allocator);
	json_string(json, "alloc_site", object->alloc_site);
	json_string(json, "alloc_function", object->alloc_function);
	json_begin_array(json, "alloc_callers");
	for (size_t i = 0; i < object->alloc_caller_count; i++)
		json_string(json, NULL, object->alloc_callers[i]);
	json_end_array(json);
	json_string(json, "declaration", object->declaration);
	json_string(json, "declared_at", object->declared_at);
	json_string(json, "module", object->module);
	json_string(json, "found_by", object->found_by);
	if (object->size) {
		json_i64(json, "offset", object->offset);
		json_u64(json, "size", object->size);
	} else {
		json_null(json, "offset");
		json_null(json, "size");
	}
	json_end_object(json);
}

static void write_member(struct json *json, const struct line_member *member)
{
	json_begin_object(json, NULL);
	json_u64(json, "offset", member->offset);
	json_u64(json, "size", member->size);
	json_string(json, "name", member->name);
	json_string(json, "type", member->type);
	json_u64(json, "object", member->object);
	json_end_object(json);
}

static void write_data(struct json *json, const struct line_data *data)
{
	json_begin_array(json, "objects");
	for (size_t i = 0; i < data->object_count; i++)
		write_object(json, &data->objects[i]);
	json_end_array(json);
	json_begin_array(json, "members");
	for (size_t i = 0; i < data->member_count; i++)
		write_member(json, &data->members[i]);
	json_end_array(json);
}

static void write_tids(struct json *json, const char *key, const struct line_access *access,
		       bool only_writers)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < access->thread_count; i++)
		if (!only_writers || access->threads[i].writes)
			json_i64(json, NULL, access->threads[i].tid);
	json_end_array(json);
}

static void write_access_members(struct json *json, const struct line_access *access)
{
	json_u64(json, "offset", access->offset);
	json_u64(json, "size", access->size);
	json_string(json, "size_from", size_origin_word(access->size_origin));
	json_string(json, "data", access->data);
	json_string(json, "symbol", access->symbol);
	json_string(json, "inlined", access->inlined);
	json_string(json, "srcline", access->srcline);
	json_string(json, "own_symbol", access->own.symbol);
	json_string(json, "own_srcline", access->own.srcline);
	json_string(json, "own_module", access->own.module);
	json_cell(json, "own_module_offset",
		  access->own.module ? cell_hex(access->own.module_offset) : cell_text(NULL));
	json_hex(json, "ip", access->ip);
	json_string(json, "module", access->module);
	json_string(json, "build_id", access->build_id);
	json_cell(json, "module_offset",
		  access->module ? cell_hex(access->module_offset) : cell_text(NULL));
	write_tids(json, "tids", access, false);
	write_tids(json, "writer_tids", access, true);
	json_u64(json, "loads", access->loads);
	json_u64(json, "stores", access->stores);
	json_u64(json, "locked", access->locked);
	json_u64(json, "contended", access->contended);
	json_u64(json, "sightings", access->sightings);
	json_bool(json, "truly_shared", access->truly_shared);
}

/* The members that a line and a finding both have. */
static void write_summary(struct json *json, const struct findings *findings,
			  const struct line_summary *summary)
{
	struct run_span span = findings_span(findings, summary);
	bool has_span = summary->finding && findings->duration_ns;

	json_cell(json, "finding",
		  summary->finding ? cell_count(summary->finding) : cell_text(NULL));
	json_string(json, "key",
		    summary->finding ? findings->list[summary->finding - 1].key : NULL);
	json_string(json, "verdict", verdict_name(summary->verdict));
	json_string(json, "evidence", evidence_name(summary->evidence));
	json_u64(json, "samples", summary->samples);
	json_double(json, "share", summary->share);
	json_double(json, "contended_share", summary->contended_share);
	json_cell(json, "contended_from_ns", has_span ? cell_count(span.from_ns) : cell_text(NULL));
	json_cell(json, "contended_until_ns",
		  has_span ? cell_count(span.until_ns) : cell_text(NULL));
	json_u64(json, "support", summary->support);
	json_bool(json, "untimed", summary->is_untimed);
}

static void write_findings(struct json *json, const struct findings *findings)
{
	json_begin_array(json, "findings");
	for (size_t i = 0; i < findings->finding_count; i++) {
		json_break(json);
		json_begin_object(json, NULL);
		write_summary(json, findings, findings->list[i].total);
		json_u64(json, "line_count", findings->list[i].line_count);
		json_end_object(json);
	}
	json_end_array(json);
}

void json_line(struct json *json, const char *key, const struct findings *findings, size_t line,
	       struct json_extras extras)
{
	const struct findings_queries *ask = findings->queries;
	SCOPED(arena) arena = { 0 };
	struct line_detail detail = { 0 };

	ask->detail(findings->context, line, &arena, &detail);
	json_begin_object(json, key);
	json_hex(json, "address", findings->lines[line].address);
	write_summary(json, findings, &findings->lines[line]);
	write_ids(json, "tids", detail.tids);
	write_ids(json, "cpus", detail.cpus);
	write_ids(json, "nodes", detail.nodes);
	json_string(json, "advice", detail.advice);
	json_string(json, "neighbour", detail.neighbour);
	write_counts(json, "counts", &findings->lines[line].counts);
	if (extras.latency)
		json_latency(json, "latency", findings_latency(findings, line));
	write_data(json, &detail.data);
	json_begin_array(json, "accesses");
	for (size_t i = 0; i < detail.access_count; i++) {
		json_begin_object(json, NULL);
		write_access_members(json, &detail.accesses[i]);
		if (extras.callers)
			json_callers(json, "callers", findings_callers(findings, line, i, &arena));
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

void findings_write_json(FILE *out, const struct findings *findings, size_t top,
			 struct json_extras extras)
{
	struct json json = { out };

	json_begin_report(&json, findings->file, findings->host,
			  source_traits[findings->source].name);
	json_u64(&json, "line_size", findings->line_size);
	json_string(&json, "ranking", findings->ranking);
	json_u64(&json, "line_count", findings->line_count);
	json_string(&json, "why_empty", findings->why_empty);
	json_bool(&json, "conclusive", !findings->doubts);
	json_string(&json, "why_inconclusive", findings->why_inconclusive);
	json_cell(&json, "duration_ns",
		  findings->duration_ns ? cell_count(findings->duration_ns) : cell_text(NULL));
	json_break(&json);
	write_counts(&json, "summary", &findings->summary);
	json_break(&json);
	write_findings(&json, findings);
	json_break(&json);
	json_begin_array(&json, "lines");
	for (size_t line = 0; line < MIN(top, findings->line_count); line++) {
		json_break(&json);
		json_line(&json, NULL, findings, line, extras);
	}
	json_end_array(&json);
	json_notes(&json, findings->notes);
	json_end_object(&json);
}
