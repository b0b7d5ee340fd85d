// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/overview/overview.h"

#include "util/analysis/overview/overview_parts.h"
#include "util/base/scoped.h"
#include "util/perfdata/record_names.h"

void overview_add_bytes(struct overview *overview, const char *key, const char *label,
			uint64_t bytes)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	int unit = bytes ? (63 - __builtin_clzll(bytes)) / 10 : 0;
	const char *text = arena_printf(&overview->arena, "%.*f %s", unit > 0,
					(double)bytes / (UINT64_C(1) << 10 * unit), units[unit]);

	overview_add_field(overview,
			   (struct overview_field){ key, label, cell_known_count(bytes), text });
}

void overview_add_duration(struct overview *overview, const char *key, const char *label,
			   uint64_t ns)
{
	const char *text = arena_printf(&overview->arena, "%.6f s", ns / 1e9);

	overview_add_field(overview,
			   (struct overview_field){ key, label, cell_known_count(ns), text });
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
		     cell_text(sample_source_name(recording->source)));
	overview_add(overview, "memory_samples", "memory samples", cell_count(memory_samples));
	overview_add(overview, "trace", "AUX trace",
		     cell_text(recording->decoder ? recording->decoder->name : NULL));
	overview_add_bytes(overview, "trace_bytes", "AUX data", trace_bytes);
	overview_add_duration(overview, "first_ns", "first at", first_ns);
	overview_add_duration(overview, "last_ns", "last at", census->last_ns);
	overview_add_duration(overview, NULL, "duration", census->last_ns - first_ns);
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
	overview_add_header(overview, &recording->file);
	overview_add_events(overview, recording, &census);
	add_samples(overview, recording, &census);
	add_records(overview, &recording->index);
	overview_add_costs(overview, recording);
	return true;
}
