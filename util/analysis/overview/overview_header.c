// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/overview/overview_parts.h"
#include "util/base/scoped.h"
#include "util/perfdata/record_names.h"
#include "util/symbol/build_id.h"

/* Unknown if @text is empty. */
static struct cell cell_copy(struct overview *overview, struct buffer *text)
{
	return cell_text(text->size ? arena_strdup(&overview->arena, buffer_text(text)) : NULL);
}

static struct cell command_line(struct overview *overview, const struct features *features)
{
	SCOPED(buffer) text = { 0 };

	ARRAY_FOR_EACH(word, &features->command_line) {
		const char *quote = !**word || strchr(*word, ' ') ? "'" : "";

		buffer_printf(&text, "%s%s%s%s", text.size ? " " : "", quote, *word, quote);
	}
	return cell_copy(overview, &text);
}

static struct cell feature_list(struct overview *overview, const struct features *features)
{
	SCOPED(buffer) text = { 0 };

	for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++) {
		if (!features->sections[feature].size)
			continue;
		if (text.size)
			buffer_add_u8(&text, ' ');
		if (feature_name(feature))
			buffer_add_text(&text, feature_name(feature));
		else
			buffer_printf(&text, "%u", feature);
	}
	return cell_copy(overview, &text);
}

static struct cell compression(struct overview *overview, const struct perfdata_form *form)
{
	SCOPED(buffer) text = { 0 };

	if (form->packing)
		buffer_add_text(&text, packing_name(form->packing));
	if (form->compressed_records)
		buffer_printf(&text, "%szstd records", text.size ? ", " : "");
	return cell_copy(overview, &text);
}

static void add_file(struct overview *overview, const struct perfdata *file)
{
	const struct features *features = &file->features;
	const char *form = file->form.directory ? "directory" : file->form.pipe ? "pipe" : "file";
	bool little = file->swapped != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

	overview_begin(overview, "file", "File", NULL, 0);
	overview_add(overview, "name", "name", cell_text(file->name));
	overview_add(overview, "form", "form", cell_text(form));
	overview_add(overview, "compression", "compression", compression(overview, &file->form));
	overview_add(overview, "byte_order", "byte order",
		     cell_text(little ? "little-endian" : "big-endian"));
	overview_add_bytes(overview, "bytes", "size", file->form.stored_bytes);
	overview_add_bytes(overview, "record_bytes", "records, unpacked", file->data.size);
	overview_add(overview, "recorder_version", "recorder version",
		     cell_text(features->version));
	overview_add(overview, "command_line", "command line", command_line(overview, features));
	overview_add(overview, NULL, "build ids", cell_known_count(features->build_ids.count));
	overview_add(overview, "features", "features", feature_list(overview, features));
}

static void add_machine(struct overview *overview, const struct features *features)
{
	overview_begin(overview, "machine", "Machine", NULL, 0);
	overview_add(overview, "hostname", "host name", cell_text(features->hostname));
	overview_add(overview, "os_release", "kernel", cell_text(features->os_release));
	overview_add(overview, "arch", "architecture", cell_text(features->arch));
	overview_add(overview, "cpu_name", "CPU", cell_text(features->cpu_name));
	overview_add(overview, "cpuid", "CPU id", cell_text(features->cpuid));
	overview_add(overview, "sockets", "sockets", cell_known_count(features->sockets));
	overview_add(overview, "cores", "cores", cell_known_count(features->cores));
	overview_add(overview, "cpus_online", "CPUs online",
		     cell_known_count(features->cpus_online));
	overview_add(overview, "cpus_available", "CPUs available",
		     cell_known_count(features->cpus_available));
	overview_add_bytes(overview, "memory_bytes", "memory", features->memory_kib * 1024);
	overview_add_bytes(overview, "line_size", "cache line", features->line_size);
}

static void add_nodes(struct overview *overview, const struct features *features)
{
	static const struct column columns[] = {
		{ "node", "Node" },
		{ "memory_mib", "Memory (MiB)" },
		{ "cpus", "CPUs", .left_aligned = true },
	};
	SCOPED(buffer) cpus = { 0 };

	overview_begin(overview, "nodes", "NUMA nodes", columns, COUNT_OF(columns));
	ARRAY_FOR_EACH(node, &features->nodes) {
		cpus.size = 0;
		id_list_format(&cpus, node->cpus.ids.items, node->cpus.ids.count);
		overview_add_row(overview,
				 (struct cell[]){ cell_count(node->node),
						  cell_known_count(node->memory_kib / 1024),
						  cell_copy(overview, &cpus) });
	}
}

static int compare_caches(const void *left, const void *right)
{
	const struct cpu_cache *a = left, *b = right;

	if (a->level != b->level)
		return COMPARE(a->level, b->level);
	int by_type = strcmp(a->type, b->type);
	int by_size = strverscmp(a->size, b->size);

	if (by_type || by_size)
		return by_type ? by_type : by_size;
	return a->ways != b->ways ? COMPARE(a->ways, b->ways) : COMPARE(a->line_size, b->line_size);
}

/* The file lists every cache of every core; a row here stands for all that are alike. */
static void add_caches(struct overview *overview, const struct features *features)
{
	static const struct column columns[] = {
		{ "level", "Level" },	 { "type", "Type", .left_aligned = true },
		{ "size", "Size" },	 { "ways", "Ways" },
		{ "line_size", "Line" }, { "count", "Count" },
	};
	size_t count = features->caches.count;

	overview_begin(overview, "caches", "Caches", columns, COUNT_OF(columns));
	if (!count)
		return;
	struct cpu_cache *caches =
		arena_copy(&overview->arena, features->caches.items, count, sizeof(*caches));

	qsort(caches, count, sizeof(*caches), compare_caches);
	for (struct cpu_cache *kind = caches, *next = caches; kind < caches + count; kind = next) {
		while (next < caches + count && !compare_caches(kind, next))
			next++;
		overview_add_row(overview,
				 (struct cell[]){ cell_count(kind->level), cell_text(kind->type),
						  cell_text(kind->size), cell_count(kind->ways),
						  cell_count(kind->line_size),
						  cell_count(next - kind) });
	}
}

static void add_pmus(struct overview *overview, const struct features *features)
{
	static const struct column columns[] = { { "type" }, { "name" } };

	overview_begin(overview, "pmus", NULL, columns, COUNT_OF(columns));
	ARRAY_FOR_EACH(pmu, &features->pmus)
		overview_add_row(overview,
				 (struct cell[]){ cell_count(pmu->type), cell_text(pmu->name) });
}

static void add_build_ids(struct overview *overview, const struct features *features)
{
	static const struct column columns[] = { { "build_id" }, { "path" } };

	overview_begin(overview, "build_ids", NULL, columns, COUNT_OF(columns));
	ARRAY_FOR_EACH(named, &features->build_ids) {
		const char *id = arena_strdup(&overview->arena, build_id_text(&named->id).hex);

		overview_add_row(overview,
				 (struct cell[]){ cell_text(id), cell_text(named->path) });
	}
}

void overview_add_header(struct overview *overview, const struct perfdata *file)
{
	add_file(overview, file);
	add_machine(overview, &file->features);
	add_nodes(overview, &file->features);
	add_caches(overview, &file->features);
	add_pmus(overview, &file->features);
	add_build_ids(overview, &file->features);
}
