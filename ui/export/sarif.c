// SPDX-License-Identifier: GPL-2.0-only
#include "ui/export/sarif.h"

#include <assert.h>
#include <ctype.h>

#include "ui/c2c/queries.h"
#include "ui/c2c/words.h"
#include "ui/format/cell.h"
#include "ui/format/escape.h"
#include "ui/format/json.h"
#include "util/base/scoped.h"

enum {
	MAX_RELATED_ACCESSES = 10
};

struct sarif_log {
	struct json json;
	const struct findings *findings;
	const struct sarif_sources *sources;
	struct arena arena; /* for one result */
};

/* A brace would start a placeholder, and is doubled; "](" would end a link, and is parted. */
static void write_message(struct json *json, const char *key, const char *text)
{
	SCOPED(buffer) escaped = { 0 };
	SCOPED(buffer) plain = { 0 };

	escape_terminal(&escaped, text);
	for (const char *at = buffer_text(&escaped); *at; at++) {
		buffer_add_u8(&plain, *at);
		if (*at == '{' || *at == '}')
			buffer_add_u8(&plain, *at);
		if (*at == ']' && at[1] == '(')
			buffer_add_u8(&plain, ' ');
	}
	json_begin_object(json, key);
	json_string(json, "text", buffer_text(&plain));
	json_end_object(json);
}

/* Only false sharing has a cure that leaves the program's logic alone. */
static const char *level_of(enum verdict verdict)
{
	return verdict_has_false_sharing(verdict) ? "warning" : "note";
}

static void write_tool(struct json *json)
{
	json_begin_object(json, "tool");
	json_begin_object(json, "driver");
	json_string(json, "name", "memprof");
	json_string(json, "version", MEMPROF_VERSION);
	json_begin_array(json, "rules");
	for (enum verdict verdict = VERDICT_FALSE_SHARING; verdict <= VERDICT_UNCLEAR; verdict++) {
		json_break(json);
		json_begin_object(json, NULL);
		json_string(json, "id", verdict_name(verdict));
		write_message(json, "shortDescription", verdict_words(verdict)->label);
		write_message(json, "fullDescription", verdict_words(verdict)->meaning);
		write_message(json, "help", words_introduction);
		json_begin_object(json, "defaultConfiguration");
		json_string(json, "level", level_of(verdict));
		json_end_object(json);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
	json_end_object(json);
}

static void write_physical_location(struct sarif_log *log, const struct declaration_site *site)
{
	const char *path = log->sources->place(site->path, &log->arena);
	struct json *json = &log->json;
	SCOPED(buffer) uri = { 0 };

	buffer_add_text(&uri, *path == '/' ? "file://" : "");
	for (const unsigned char *at = (const void *)path; *at; at++)
		buffer_printf(&uri,
			      (isascii(*at) && isalnum(*at)) || strchr("/-._~", *at) ? "%c" :
										       "%%%02X",
			      *at);
	json_begin_object(json, "physicalLocation");
	json_begin_object(json, "artifactLocation");
	json_string(json, "uri", buffer_text(&uri));
	json_end_object(json);
	if (site->line) {
		json_begin_object(json, "region");
		json_u64(json, "startLine", site->line);
		json_end_object(json);
	}
	json_end_object(json);
}

static void write_logical_location(struct json *json, const char *name, const char *kind)
{
	json_begin_array(json, "logicalLocations");
	json_begin_object(json, NULL);
	json_string(json, "name", name);
	json_string(json, "kind", kind);
	json_end_object(json);
	json_end_array(json);
}

/* The statement of an access. It has no path unless its source file is at hand. */
static struct declaration_site statement_of(struct sarif_log *log, size_t line, size_t access)
{
	const struct findings *findings = log->findings;
	struct excerpt excerpt =
		findings->queries->source(findings->context, line, access, &log->arena);

	for (size_t i = 0; i < excerpt.row_count; i++)
		if (excerpt.rows[i].is_access)
			return (struct declaration_site){ excerpt.title, excerpt.rows[i].position };
	return (struct declaration_site){ 0 };
}

static size_t busiest_access(const struct line_detail *detail)
{
	const struct line_access *all = detail->accesses;
	size_t best = 0;

	for (size_t i = 1; i < detail->access_count; i++)
		if (all[i].loads + all[i].stores > all[best].loads + all[best].stores)
			best = i;
	return best;
}

/* The declaration to change; else that of the data; else the statement that uses it most. */
static void write_location(struct sarif_log *log, size_t position, const struct line_detail *detail)
{
	const struct declaration_site *to_change =
		log->sources->to_change(log->sources->context, position);
	struct declaration_site site = to_change ? *to_change : (struct declaration_site){ 0 };
	const struct line_access *access = &detail->accesses[busiest_access(detail)];
	const struct line_object *object = access_object(access, detail);

	if (!site.path && !object->is_library)
		site = object->declared;
	if (!site.path)
		site = statement_of(log, log->findings->list[position].lines[0],
				    access - detail->accesses);
	json_begin_array(&log->json, "locations");
	json_begin_object(&log->json, NULL);
	if (site.path)
		write_physical_location(log, &site);
	if (object->name)
		write_logical_location(&log->json, object->name, "variable");
	else
		write_logical_location(&log->json, words_function(&log->arena, access), "function");
	json_end_object(&log->json);
	json_end_array(&log->json);
}

static const char *words_access(struct arena *arena, const struct line_access *access)
{
	const char *data = access->data ?
				   access->data :
				   arena_printf(arena, "byte %u of the line", access->offset);

	return arena_printf(arena, "%s %s %s", words_function(arena, access),
			    access->writes ? "writes" : "reads", data);
}

static void write_accesses(struct sarif_log *log, size_t line, const struct line_detail *detail)
{
	size_t count = 0;

	json_begin_array(&log->json, "relatedLocations");
	for (size_t i = 0; i < detail->access_count && count < MAX_RELATED_ACCESSES; i++) {
		const struct line_access *access = &detail->accesses[i];

		if (i && access[-1].offset == access->offset &&
		    accesses_share_statement(access - 1, access))
			continue;
		struct declaration_site site = statement_of(log, line, i);

		json_begin_object(&log->json, NULL);
		json_u64(&log->json, "id", ++count);
		if (site.path)
			write_physical_location(log, &site);
		write_message(&log->json, "message", words_access(&log->arena, access));
		json_end_object(&log->json);
	}
	json_end_array(&log->json);
}

static const char *words_result(struct arena *arena, const struct line_summary *total,
				const struct line_detail *detail)
{
	const struct line_access *access = &detail->accesses[busiest_access(detail)];

	return arena_printf(arena, "%s where %s: %s of samples, %s, %s.%s%s",
			    verdict_words(total->verdict)->label, words_access(arena, access),
			    cell_format(cell_share(summary_share(total)), arena),
			    words_parties(arena, total), words_evidence(total->evidence),
			    detail->advice ? " Fix: " : "", detail->advice ? detail->advice : "");
}

static void write_result(struct sarif_log *log, size_t position)
{
	const struct findings *findings = log->findings;
	const struct finding *finding = &findings->list[position];
	const struct line_summary *total = finding->total;
	struct line_detail detail = { 0 };
	struct json *json = &log->json;

	findings->queries->detail(findings->context, finding->lines[0], &log->arena, &detail);
	assert(detail.access_count);
	json_break(json);
	json_begin_object(json, NULL);
	json_string(json, "ruleId", verdict_name(total->verdict));
	json_u64(json, "ruleIndex", total->verdict - VERDICT_FALSE_SHARING);
	json_string(json, "level", level_of(total->verdict));
	write_message(json, "message", words_result(&log->arena, total, &detail));
	write_location(log, position, &detail);
	write_accesses(log, finding->lines[0], &detail);
	json_begin_object(json, "partialFingerprints");
	json_string(json, "memprofKey/v1", finding->key);
	json_end_object(json);
	json_begin_object(json, "properties");
	json_string(json, "evidence", evidence_name(total->evidence));
	json_u64(json, "samples", total->samples);
	json_double(json, "contended_share", total->contended_share);
	json_u64(json, "line_count", finding->line_count);
	json_end_object(json);
	json_end_object(json);
	arena_fini(&log->arena);
}

/* No results must not read as a pass where the report could not see. */
static void write_invocation(struct json *json, const struct findings *findings)
{
	json_begin_array(json, "invocations");
	json_begin_object(json, NULL);
	json_bool(json, "executionSuccessful", !findings->doubts || findings->finding_count);
	json_begin_array(json, "toolExecutionNotifications");
	ARRAY_FOR_EACH(note, &findings->notes->list) {
		json_break(json);
		json_begin_object(json, NULL);
		json_string(json, "level", note->level == NOTE_WARNING ? "warning" : "note");
		write_message(json, "message", note->text);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
	json_end_array(json);
	json_begin_object(json, "properties");
	json_bool(json, "conclusive", !findings->doubts);
	json_end_object(json);
}

void sarif_write(FILE *out, const struct findings *findings, size_t top,
		 const struct sarif_sources *sources)
{
	struct sarif_log log = { { out }, findings, sources };
	struct json *json = &log.json;

	json_begin_object(json, NULL);
	json_string(json, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
	json_string(json, "version", "2.1.0");
	json_begin_array(json, "runs");
	json_begin_object(json, NULL);
	write_tool(json);
	json_begin_array(json, "results");
	for (size_t i = 0; i < MIN(top, findings->finding_count); i++)
		write_result(&log, i);
	json_end_array(json);
	write_invocation(json, findings);
	json_end_object(json);
	json_end_array(json);
	json_end_object(json);
}
