// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/overview/overview.h"

#include <math.h>

#include "util/analysis/overview/census.h"
#include "util/base/scoped.h"
#include "util/perfdata/extensions/overhead.h"
#include "util/perfdata/record_names.h"
#include "util/sample/recording.h"
#include "util/symbol/build_id.h"
#include "util/view/overview.h"

static void overview_add(struct overview *overview, const char *key, const char *label,
			 struct cell value)
{
	overview_add_field(overview, (struct overview_field){ key, label, value });
}

/* 0 is unknown. */
static struct cell cell_known_count(uint64_t count)
{
	return count ? cell_count(count) : cell_text(NULL);
}

/* JSON gets the number, and the text a unit too. 0 is unknown. */
static void add_bytes(struct overview *overview, const char *key, const char *label, uint64_t bytes)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	int unit = bytes ? (63 - __builtin_clzll(bytes)) / 10 : 0;
	const char *text = arena_printf(&overview->arena, "%.*f %s", unit > 0,
					(double)bytes / (UINT64_C(1) << 10 * unit), units[unit]);

	overview_add_field(overview,
			   (struct overview_field){ key, label, cell_known_count(bytes), text });
}

static void add_duration(struct overview *overview, const char *key, const char *label, uint64_t ns)
{
	const char *text = arena_printf(&overview->arena, "%.6f s", ns / 1e9);

	overview_add_field(overview,
			   (struct overview_field){ key, label, cell_known_count(ns), text });
}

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
	add_bytes(overview, "bytes", "size", file->form.stored_bytes);
	add_bytes(overview, "record_bytes", "records, unpacked", file->data.size);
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
	add_bytes(overview, "memory_bytes", "memory", features->memory_kib * 1024);
	add_bytes(overview, "line_size", "cache line", features->line_size);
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

static void add_header(struct overview *overview, const struct perfdata *file)
{
	add_file(overview, file);
	add_machine(overview, &file->features);
	add_nodes(overview, &file->features);
	add_caches(overview, &file->features);
	add_pmus(overview, &file->features);
	add_build_ids(overview, &file->features);
}

/* By bit of sample_type, as perf names them. */
static const char *const field_names[] = {
	"IP",
	"TID",
	"TIME",
	"ADDR",
	"READ",
	"CALLCHAIN",
	"ID",
	"CPU",
	"PERIOD",
	"STREAM_ID",
	"RAW",
	"BRANCH_STACK",
	"REGS_USER",
	"STACK_USER",
	"WEIGHT",
	"DATA_SRC",
	"IDENTIFIER",
	"TRANSACTION",
	"REGS_INTR",
	"PHYS_ADDR",
	"AUX",
	"CGROUP",
	"DATA_PAGE_SIZE",
	"CODE_PAGE_SIZE",
	"WEIGHT_STRUCT",
};

static const char *field_list(struct arena *arena, uint64_t sample_type)
{
	SCOPED(buffer) text = { 0 };

	for (unsigned bit = 0; bit < COUNT_OF(field_names); bit++)
		if (sample_type >> bit & 1)
			buffer_printf(&text, "%s%s", text.size ? "|" : "", field_names[bit]);
	return arena_strdup(arena, buffer_text(&text));
}

static struct cell period_of(const struct perf_event_attr *attr)
{
	return cell_known_count(attr->freq ? 0 : attr->sample_period);
}

static struct cell frequency_of(const struct perf_event_attr *attr)
{
	return cell_known_count(attr->freq ? attr->sample_freq : 0);
}

static void add_attrs(struct overview *overview, const struct recording *recording,
		      const struct census *census)
{
	static const struct column columns[] = {
		{ "name" },   { "samples" }, { "period" },  { "frequency" }, { "type" },
		{ "config" }, { "config1" }, { "config2" }, { "precise" },   { "fields" },
	};

	overview_begin(overview, "events", NULL, columns, COUNT_OF(columns));
	ARRAY_FOR_EACH(event, &recording->events.list) {
		const struct perf_event_attr *attr = &event->attr;
		const struct cell cells[COUNT_OF(columns)] = {
			cell_text(event->name),
			cell_count(census->samples[event - recording->events.list.items]),
			period_of(attr),
			frequency_of(attr),
			cell_count(attr->type),
			cell_hex(attr->config),
			cell_hex(attr->config1),
			cell_hex(attr->config2),
			cell_count(attr->precise_ip),
			cell_text(field_list(&overview->arena, attr->sample_type)),
		};

		overview_add_row(overview, cells);
	}
}

/* Names can be long, so for people each event is a section and not a row. */
static void add_summary(struct overview *overview, const struct event *event, uint64_t samples)
{
	const struct perf_event_attr *attr = &event->attr;
	struct arena *arena = &overview->arena;

	overview_begin(overview, NULL, arena_printf(arena, "Event %s", event->name), NULL, 0);
	overview_add(overview, NULL, "samples", cell_count(samples));
	overview_add(overview, NULL, "period", period_of(attr));
	overview_add(overview, NULL, "frequency (Hz)", frequency_of(attr));
	overview_add(
		overview, NULL, "encoding",
		cell_text(arena_printf(arena, "type %u, config %#llx, config1 %#llx, precise %u",
				       attr->type, (unsigned long long)attr->config,
				       (unsigned long long)attr->config1, attr->precise_ip)));
	overview_add(overview, NULL, "fields", cell_text(field_list(arena, attr->sample_type)));
}

static void add_events(struct overview *overview, const struct recording *recording,
		       const struct census *census)
{
	add_attrs(overview, recording, census);
	for (size_t i = 0; i < recording->events.list.count; i++)
		add_summary(overview, &recording->events.list.items[i], census->samples[i]);
}

/* The text leaves out a count of 0; JSON always has it. */
static void add_unless_zero(struct overview *overview, const char *key, const char *label,
			    uint64_t count)
{
	overview_add(overview, key, count ? label : NULL, cell_count(count));
}

static void add_loss(struct overview *overview, const struct loss *loss)
{
	overview_begin(overview, "loss", "Loss", NULL, 0);
	overview_add(overview, "lost_records", "lost records", cell_count(loss->lost_records));
	overview_add(overview, "lost_samples", "lost samples", cell_count(loss->lost_samples));
	overview_add(overview, "throttles", "throttles", cell_count(loss->throttles));
	add_unless_zero(overview, "aux_truncated", "AUX truncations", loss->aux_truncated);
	add_unless_zero(overview, "aux_partial", "AUX gaps", loss->aux_partial);
	add_unless_zero(overview, "aux_collisions", "AUX collisions", loss->aux_collisions);
}

static void add_overhead(struct overview *overview, const struct overhead *overhead)
{
	static const char *const methods[] = {
		[COST_ESTIMATED] = "estimated", [COST_MEASURED] = "measured"
	};
	double share = overhead_kernel_share(overhead);

	overview_begin(overview, "overhead", "Overhead", NULL, 0);
	add_duration(overview, "elapsed_ns", "sampled for", overhead->elapsed_ns);
	add_duration(overview, "watched_ns", "CPU time watched", overhead->watched_ns);
	add_duration(overview, "recorder_ns", "recorder CPU time", overhead->recorder_ns);
	add_duration(overview, "kernel_ns", "kernel CPU time", overhead->kernel_ns);
	overview_add(overview, "kernel_share", "kernel share",
		     isnan(share) ? cell_text(NULL) : cell_share(share));
	overview_add(overview, "method", "kernel time is", cell_text(methods[overhead->method]));
	overview_add(overview, "samples", "samples taken", cell_count(overhead->samples));
	add_unless_zero(overview, "filtered", "filtered out", overhead->filtered);
	add_unless_zero(overview, "lost", "lost", overhead->lost);
	add_unless_zero(overview, "throttles", "throttles", overhead->throttles);
}

static void add_aux_usage(struct overview *overview, const struct overhead *overhead)
{
	static const struct column columns[] = {
		{ "cpu", "CPU" },
		{ "bytes", "Bytes" },
		{ "truncations", "Truncations" },
		{ "collisions", "Collisions" },
	};

	overview_begin(overview, "aux_buffers", "AUX buffers", columns, COUNT_OF(columns));
	ARRAY_FOR_EACH(usage, &overhead->aux)
		overview_add_row(
			overview,
			(struct cell[]){ usage->cpu < 0 ? cell_text(NULL) : cell_count(usage->cpu),
					 cell_count(usage->bytes), cell_count(usage->truncations),
					 cell_count(usage->collisions) });
}

static void add_costs(struct overview *overview, const struct recording *recording)
{
	SCOPED(overhead) overhead = { 0 };

	add_loss(overview, &recording->machine.loss);
	if (overhead_read(&overhead, &recording->file, recording->notes)) {
		add_overhead(overview, &overhead);
		overhead_describe(&overhead, recording->notes);
	} else {
		overview_begin(overview, "overhead", NULL, NULL, 0);
	}
	add_aux_usage(overview, &overhead);
}

static void add_samples(struct overview *overview, const struct recording *recording,
			const struct census *census)
{
	uint64_t memory_samples = 0, trace_bytes = 0;
	uint64_t first_ns = census->last_ns ? census->first_ns : 0;

	for (size_t i = 0; i < recording->events.list.count; i++)
		memory_samples += recording_counts_event(recording, i) ? census->samples[i] : 0;
	ARRAY_FOR_EACH(chunk, &recording->index.aux_chunks)
		trace_bytes += chunk->payload.size;
	overview_begin(overview, "samples", "Samples", NULL, 0);
	overview_add(overview, "source", "source",
		     cell_text(source_traits[recording->source].name));
	overview_add(overview, "memory_samples", "memory samples", cell_count(memory_samples));
	overview_add(overview, "trace", "AUX trace",
		     cell_text(recording->decoder ? recording->decoder->name : NULL));
	add_bytes(overview, "trace_bytes", "AUX data", trace_bytes);
	add_duration(overview, "first_ns", "first at", first_ns);
	add_duration(overview, "last_ns", "last at", census->last_ns);
	add_duration(overview, NULL, "duration", census->last_ns - first_ns);
}

/* Scripts may rely on these three being there. */
static bool is_always_listed(unsigned type)
{
	return type == PERF_RECORD_SAMPLE || type == PERF_RECORD_COMM || type == RECORD_AUXTRACE;
}

static void add_records(struct overview *overview, const struct index *index)
{
	uint64_t unknown = 0;

	overview_begin(overview, "records", "Records", NULL, 0);
	for (unsigned type = 0; type < RECORD_TYPE_LIMIT; type++) {
		const char *name = record_type_name(type);
		uint64_t count = index->record_counts[type];

		if (!name)
			unknown += count;
		else if (count || is_always_listed(type))
			overview_add(overview, name, count ? name : NULL, cell_count(count));
	}
	if (unknown)
		overview_add(overview, "UNKNOWN", "of unknown types", cell_count(unknown));
}

bool overview_build(struct overview *overview, struct recording *recording, struct error *err)
{
	SCOPED(census) census = { 0 };

	if (!census_take(&census, recording, err))
		return false;
	add_header(overview, &recording->file);
	add_events(overview, recording, &census);
	add_samples(overview, recording, &census);
	add_records(overview, &recording->index);
	add_costs(overview, recording);
	return true;
}
