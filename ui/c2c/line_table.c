// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/line_table.h"

#include "ui/c2c/queries.h"
#include "ui/c2c/words.h"
#include "util/base/buffer.h"
#include "util/base/scoped.h"

enum field {
	/* Looked up. */
	FIELD_DATA,
	FIELD_KIND,
	FIELD_OBJECT,
	FIELD_TYPE,
	FIELD_ALLOC_SITE,
	FIELD_FUNCTION,
	FIELD_SRCLINE,
	FIELD_OWN_SYMBOL,
	FIELD_OWN_SRCLINE,
	FIELD_SHOWN_FUNCTION,
	FIELD_SHOWN_SRCLINE,
	FIELD_MODULE,
	FIELD_BUILD_ID,
	LOOKED_UP_FIELDS,

	FIELD_HOST = LOOKED_UP_FIELDS,
	FIELD_SOURCE,
	FIELD_RANK,
	FIELD_ADDRESS,
	FIELD_LABEL,
	FIELD_VERDICT,
	FIELD_EVIDENCE,
	FIELD_SHARE,
	FIELD_SAMPLES,
	FIELD_SUPPORT,
	FIELD_THREADS,
	FIELD_CPUS,
	FIELD_FINDING,
	FIELD_KEY,
	FIELD_CONTENDED_SHARE,
	FIELD_SHOWN_SHARE,
	FIELD_LINES,
};

struct line_label {
	const char *texts[LOOKED_UP_FIELDS]; /* the data is never NULL once looked up */
};

struct line_column {
	struct column column;
	enum field field;
};

struct line_rows {
	struct line_names *names;
	const struct line_column *columns;
	bool by_finding;
};

static const struct line_column for_findings[] = {
	{ { "finding", "#" }, FIELD_FINDING },
	{ { "verdict", "Verdict", .left_aligned = true }, FIELD_LABEL },
	{ { "share", "Share", .bar = true }, FIELD_SHOWN_SHARE },
	{ { "data", "Data", .left_aligned = true }, FIELD_DATA },
	{ { "threads", "Threads" }, FIELD_THREADS },
	{ { "function", "Function", .left_aligned = true }, FIELD_SHOWN_FUNCTION },
	{ { "srcline", "Source", .left_aligned = true, .optional = true }, FIELD_SHOWN_SRCLINE },
	{ { "lines", "Lines", .optional = true }, FIELD_LINES },
	{ { "samples", "Samples", .optional = true }, FIELD_SAMPLES },
	{ { "cpus", "CPUs", .optional = true }, FIELD_CPUS },
	{ { "evidence", "Evidence", .left_aligned = true, .optional = true }, FIELD_EVIDENCE },
	{ { "address", "Address", .optional = true }, FIELD_ADDRESS },
};

static const struct line_column for_lines[] = {
	{ { "finding", "Finding" }, FIELD_FINDING },
	{ { "verdict", "Verdict", .left_aligned = true }, FIELD_LABEL },
	{ { "share", "Share", .bar = true }, FIELD_SHOWN_SHARE },
	{ { "data", "Data", .left_aligned = true }, FIELD_DATA },
	{ { "threads", "Threads" }, FIELD_THREADS },
	{ { "function", "Function", .left_aligned = true }, FIELD_SHOWN_FUNCTION },
	{ { "srcline", "Source", .left_aligned = true, .optional = true }, FIELD_SHOWN_SRCLINE },
	{ { "samples", "Samples", .optional = true }, FIELD_SAMPLES },
	{ { "cpus", "CPUs", .optional = true }, FIELD_CPUS },
	{ { "evidence", "Evidence", .left_aligned = true, .optional = true }, FIELD_EVIDENCE },
	{ { "address", "Address", .optional = true }, FIELD_ADDRESS },
};

static const struct line_column for_export[] = {
	{ { "host" }, FIELD_HOST },
	{ { "source" }, FIELD_SOURCE },
	{ { "rank" }, FIELD_RANK },
	{ { "address" }, FIELD_ADDRESS },
	{ { "verdict" }, FIELD_VERDICT },
	{ { "evidence" }, FIELD_EVIDENCE },
	{ { "share" }, FIELD_SHARE },
	{ { "samples" }, FIELD_SAMPLES },
	{ { "support" }, FIELD_SUPPORT },
	{ { "threads" }, FIELD_THREADS },
	{ { "cpus" }, FIELD_CPUS },
	{ { "data" }, FIELD_DATA },
	{ { "kind" }, FIELD_KIND },
	{ { "object" }, FIELD_OBJECT },
	{ { "type" }, FIELD_TYPE },
	{ { "alloc_site" }, FIELD_ALLOC_SITE },
	{ { "function" }, FIELD_FUNCTION },
	{ { "srcline" }, FIELD_SRCLINE },
	{ { "module" }, FIELD_MODULE },
	{ { "build_id" }, FIELD_BUILD_ID },
	{ { "finding" }, FIELD_FINDING },
	{ { "key" }, FIELD_KEY },
	{ { "contended_share" }, FIELD_CONTENDED_SHARE },
	{ { "own_symbol" }, FIELD_OWN_SYMBOL },
	{ { "own_srcline" }, FIELD_OWN_SRCLINE },
};

static const char *brief_name(const struct line_object *object, struct arena *arena)
{
	const char *what = object->type ? object->type : object_kind_name(object->kind);

	if (object->name)
		return object->name;
	if (object->alloc_site)
		return arena_printf(arena, "%s from %s", what, object->alloc_site);
	return object->type;
}

static const char *name_data(const struct line_detail *detail, uint64_t address,
			     struct arena *arena)
{
	SCOPED(buffer) text = { 0 };
	enum object_kind kind = OBJECT_NONE;
	const char *last = "";

	for (size_t i = 0; i < detail->data.object_count; i++) {
		const struct line_object *object = &detail->data.objects[i];
		const char *name = brief_name(object, arena);

		if (!object_is_used(object, detail))
			continue;
		kind = object->kind;
		if (name && strcmp(name, last) != 0)
			buffer_printf(&text, "%s%s", text.size ? ", " : "", last = name);
	}
	if (text.size)
		return arena_strdup(arena, buffer_text(&text));
	if (kind == OBJECT_NONE || kind == OBJECT_UNKNOWN)
		return arena_printf(arena, "%#llx", (unsigned long long)address);
	return arena_printf(arena, "%s %#llx", object_kind_name(kind), (unsigned long long)address);
}

static const struct line_access *busiest_access(const struct line_detail *detail)
{
	const struct line_access *best = NULL;

	for (size_t i = 0; i < detail->access_count; i++) {
		const struct line_access *access = &detail->accesses[i];

		if (!best || access->loads + access->stores > best->loads + best->stores)
			best = access;
	}
	return best;
}

static void label_access(struct line_label *label, const struct line_detail *detail,
			 const struct line_access *access, struct arena *arena)
{
	const struct line_object *object = access_object(access, detail);
	struct code_words code = words_code(arena, access);

	label->texts[FIELD_FUNCTION] = words_function(arena, access);
	label->texts[FIELD_SRCLINE] = access->srcline;
	label->texts[FIELD_OWN_SYMBOL] = access->own.symbol;
	label->texts[FIELD_OWN_SRCLINE] = access->own.srcline;
	label->texts[FIELD_SHOWN_FUNCTION] = code.function;
	label->texts[FIELD_SHOWN_SRCLINE] = code.srcline;
	label->texts[FIELD_MODULE] = access->module;
	label->texts[FIELD_BUILD_ID] = access->build_id;
	label->texts[FIELD_KIND] = object_kind_name(object->kind);
	label->texts[FIELD_OBJECT] = object->name;
	label->texts[FIELD_TYPE] = object->type;
	label->texts[FIELD_ALLOC_SITE] = object->alloc_site;
}

static void look_up(struct line_names *names, size_t line, struct line_label *label)
{
	const struct findings *findings = names->findings;
	SCOPED(arena) arena = { 0 };
	struct line_detail detail = { 0 };

	findings->queries->detail(findings->context, line, &arena, &detail);
	label->texts[FIELD_DATA] = name_data(&detail, findings->lines[line].address, &arena);
	if (detail.access_count)
		label_access(label, &detail, busiest_access(&detail), &arena);
	for (size_t i = 0; i < LOOKED_UP_FIELDS; i++)
		if (label->texts[i])
			label->texts[i] = intern_text(&names->texts, label->texts[i]);
}

static const struct line_label *label_of(struct line_names *names, size_t line)
{
	if (!names->labels)
		names->labels = xcalloc(names->findings->line_count, sizeof(*names->labels));
	if (!names->labels[line].texts[FIELD_DATA])
		look_up(names, line, &names->labels[line]);
	return &names->labels[line];
}

static struct cell line_cell(const struct table *table, size_t row, size_t column,
			     struct arena *arena UNUSED)
{
	const struct line_rows *rows = table->context;
	const struct findings *findings = rows->names->findings;
	size_t position = rows->by_finding ? findings->list[row].lines[0] : row;
	const struct finding *finding = findings_of_line(findings, position);
	const struct line_summary *line =
		rows->by_finding ? findings->list[row].total : &findings->lines[row];
	enum field field = rows->columns[column].field;
	const struct cell cells[] = {
		[FIELD_HOST] = cell_text(findings->host),
		[FIELD_SOURCE] = cell_text(source_traits[findings->source].name),
		[FIELD_RANK] = cell_count(row + 1),
		[FIELD_ADDRESS] = cell_hex(line->address),
		[FIELD_LABEL] = cell_text(verdict_words(line->verdict)->label),
		[FIELD_VERDICT] = cell_text(verdict_name(line->verdict)),
		[FIELD_EVIDENCE] = cell_text(evidence_name(line->evidence)),
		[FIELD_SHARE] = cell_share(line->share),
		[FIELD_SAMPLES] = cell_count(line->samples),
		[FIELD_SUPPORT] = cell_count(line->support),
		[FIELD_THREADS] = cell_count(line->thread_count),
		[FIELD_CPUS] = line->cpu_count ? cell_count(line->cpu_count) : cell_text(NULL),
		[FIELD_FINDING] = finding ? cell_count(line->finding) : cell_text(NULL),
		[FIELD_KEY] = cell_text(finding ? finding->key : NULL),
		[FIELD_CONTENDED_SHARE] = cell_share(line->contended_share),
		[FIELD_SHOWN_SHARE] = cell_share(summary_share(line)),
		[FIELD_LINES] = cell_count(finding ? finding->line_count : 1),
	};

	return field < LOOKED_UP_FIELDS ? cell_text(label_of(rows->names, position)->texts[field]) :
					  cells[field];
}

static struct table table_of(struct line_names *names, const struct line_column *chosen,
			     size_t count, struct arena *arena)
{
	struct column *columns = ARENA_NEW(arena, struct column, count);
	const struct line_rows rows = { names, chosen, chosen == for_findings };

	for (size_t i = 0; i < count; i++)
		columns[i] = chosen[i].column;
	return (struct table){ "lines",
			       "Cache lines",
			       columns,
			       count,
			       names->findings->line_count,
			       line_cell,
			       arena_copy(arena, &rows, 1, sizeof(rows)) };
}

struct table line_table(struct line_names *names, struct arena *arena)
{
	return table_of(names, for_lines, COUNT_OF(for_lines), arena);
}

struct table line_export_table(struct line_names *names, struct arena *arena)
{
	return table_of(names, for_export, COUNT_OF(for_export), arena);
}

struct table finding_table(struct line_names *names, struct arena *arena)
{
	struct table table = table_of(names, for_findings, COUNT_OF(for_findings), arena);

	table.key = "findings";
	table.title = "Findings";
	table.row_count = names->findings->list_count;
	return table;
}

const char *line_names_data(struct line_names *names, size_t line)
{
	return label_of(names, line)->texts[FIELD_DATA];
}

void line_names_fini(struct line_names *names)
{
	free(names->labels);
	intern_fini(&names->texts);
}
