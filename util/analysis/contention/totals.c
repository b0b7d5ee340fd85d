// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/totals.h"

#include "util/analysis/contention/access_scan.h"
#include "util/analysis/contention/sharing_filter.h"
#include "util/base/scoped.h"
#include "util/base/sort.h"

enum {
	AUX_BYTES_PER_SAMPLE = 64, /* as in an SPE record */
	GAP_FRACTION_BITS = 4,
	GAP_BUCKETS = 64 << GAP_FRACTION_BITS,
	GAP_CPUS = 128,
	AMPLE_GAPS = 1 << 16,
	COUNT_BATCH = 128,
};

struct totals_scan {
	struct recording_totals *totals;
	uint32_t line_size;
	struct sharing_filter filter;
	uint64_t
		batches_per_gap_count; /* a large recording has far more gaps than a median needs */
	uint64_t gaps[GAP_BUCKETS];
};

/* Samples are counted under their data source, and only later in its class and flags. */
struct counter_state {
	struct kind_cache kinds;
	uint64_t pending[KIND_CACHE_SLOTS];
	uint64_t gaps[GAP_BUCKETS];
	struct recording_totals part;
};

static void settle_slot(struct counter_state *state, size_t slot)
{
	access_count(&state->part.counts, state->kinds.slots[slot].kind, state->pending[slot]);
	state->pending[slot] = 0;
}

static inline struct access_kind count_sample(struct counter_state *state,
					      const struct mem_sample *sample)
{
	uint64_t key = kind_key_of(sample);
	size_t slot = hash_top_bits(key, KIND_CACHE_SLOTS);

	if (UNLIKELY(state->kinds.slots[slot].key != key)) {
		settle_slot(state, slot);
		kind_cache_get(&state->kinds, sample);
	}
	state->pending[slot] += sample->role == ROLE_MEASURED;
	return state->kinds.slots[slot].kind;
}

static void mark_lines(const struct totals_scan *scan, struct counter_state *state,
		       const struct mem_sample *sample)
{
	struct access_kind kind = kind_cache_get(&state->kinds, sample);
	bool is_marked = sharing_filter_takes(scan->totals->marked_part, sample);
	struct line_set *candidates = &state->part.candidates;
	struct line_key line = line_key_of(sample, scan->line_size);
	uint32_t cpu = sample_cpu_or_thread(sample);

	if (sample->role == ROLE_MEASURED) {
		state->part.cpu_samples[cpu % COUNT_OF(state->part.cpu_samples)]++;
		state->part.thread_bits |= UINT64_C(1) << (uint32_t)sample->tid % 64;
	}
	if (!kind.reads && !kind.writes)
		return;
	if ((is_marked && sharing_filter_mark(&scan->filter, line, cpu, kind.writes)) ||
	    kind.snooped)
		line_set_add(candidates, &line);
	line.position += scan->line_size;
	if (is_marked && sample_may_straddle(sample, scan->line_size) &&
	    sharing_filter_mark(&scan->filter, line, cpu, kind.writes))
		line_set_add(candidates, &line);
}

static void count_samples(const struct totals_scan *scan, struct counter_state *state,
			  const struct mem_sample *samples, size_t count)
{
	const uint64_t marked_part = scan->totals->marked_part;
	struct recording_totals *part = &state->part;
	/* Inverted and plus one, so that a zeroed state and TIME_UNKNOWN both lose to any time. */
	uint64_t earliest = part->first_ns, latest = part->last_ns, periods = 0;
	uint32_t weights = 0, presumed = 0;
	const struct mem_sample *chosen[COUNT_BATCH];
	size_t chosen_count = 0;

	for (size_t i = 0; i < count; i++) {
		const struct mem_sample *sample = &samples[i];
		struct access_kind kind = count_sample(state, sample);

		/* Without a branch, which would be mispredicted for each one that is chosen. */
		chosen[chosen_count] = sample;
		chosen_count += sharing_filter_takes(marked_part, sample) | kind.snooped;
		if (UNLIKELY(sample->role != ROLE_MEASURED))
			continue;
		earliest = MAX(earliest, ~sample->time_ns);
		latest = MAX(latest, sample->time_ns + 1);
		periods += MAX(sample->period, 1);
		weights |= sample->weight;
		presumed += !!(sample->misc & SAMPLE_MISC_PRESUMED);
		if (UNLIKELY(!sample->data || !sample->code))
			part->counts.unmapped += kind.reads || kind.writes;
	}
	for (size_t i = 0; i < chosen_count; i++)
		mark_lines(scan, state, chosen[i]);
	part->first_ns = earliest;
	part->last_ns = latest;
	part->periods += periods;
	part->presumed += presumed;
	part->has_latency |= weights != 0;
}

/* Buckets are logarithmic, a sixteenth apart. */
static size_t gap_bucket(uint64_t gap_ns)
{
	int power = 63 - __builtin_clzll(gap_ns);

	return (power << GAP_FRACTION_BITS) +
	       (gap_ns << (63 - power) << 1 >> (64 - GAP_FRACTION_BITS));
}

static uint64_t bucket_middle(size_t bucket)
{
	double fraction = (bucket % (1 << GAP_FRACTION_BITS) + 0.5) / (1 << GAP_FRACTION_BITS);

	return (uint64_t)((double)(1ULL << (bucket >> GAP_FRACTION_BITS)) * (1 + fraction));
}

/* Within a batch only, so that the result does not depend on which worker reads what. */
static void count_gaps(struct counter_state *state, const struct mem_sample *samples, size_t count)
{
	const struct mem_sample *latest[GAP_CPUS] = { 0 };

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		uint32_t cpu = sample_cpu_or_thread(sample);
		const struct mem_sample **before = &latest[cpu % GAP_CPUS];

		if (sample->role != ROLE_MEASURED || sample->time_ns == TIME_UNKNOWN)
			continue;
		if (*before && sample_cpu_or_thread(*before) == cpu &&
		    (*before)->time_ns < sample->time_ns)
			state->gaps[gap_bucket(sample->time_ns - (*before)->time_ns)]++;
		*before = sample;
	}
}

static uint64_t median_gap(const uint64_t *gaps)
{
	uint64_t total = 0, below = 0;

	for (size_t bucket = 0; bucket < GAP_BUCKETS; bucket++)
		total += gaps[bucket];
	for (size_t bucket = 0; total; bucket++) {
		below += gaps[bucket];
		if (2 * below >= total)
			return bucket_middle(bucket);
	}
	return 0;
}

static void take_batch(void *context, void *private, const struct mem_sample *samples, size_t count)
{
	const struct totals_scan *scan = context;
	struct counter_state *state = private;

	if (hash_mix(0, samples->time_ns) % scan->batches_per_gap_count == 0)
		count_gaps(state, samples, count);
	for (size_t done = 0; done < count; done += COUNT_BATCH)
		count_samples(scan, state, samples + done, MIN(count - done, COUNT_BATCH));
}

static void collect(void *context, void *private)
{
	struct totals_scan *scan = context;
	struct recording_totals *totals = scan->totals;
	struct counter_state *state = private;
	struct recording_totals *part = &state->part;

	for (size_t slot = 0; slot < KIND_CACHE_SLOTS; slot++)
		settle_slot(state, slot);
	for (size_t bucket = 0; bucket < GAP_BUCKETS; bucket++)
		scan->gaps[bucket] += state->gaps[bucket];
	counts_add(&totals->counts, &part->counts);
	totals->periods += part->periods;
	totals->presumed += part->presumed;
	for (size_t cpu = 0; cpu < COUNT_OF(totals->cpu_samples); cpu++)
		totals->cpu_samples[cpu] += part->cpu_samples[cpu];
	totals->thread_bits |= part->thread_bits;
	totals->has_latency |= part->has_latency;
	totals->first_ns = MIN(totals->first_ns, ~part->first_ns);
	if (part->last_ns)
		totals->last_ns = MAX(totals->last_ns, part->last_ns - 1);
	HASH_FOR_EACH(entry, &part->candidates.lines, struct line_set_entry)
		line_set_add(&totals->candidates, &entry->key);
	recording_totals_fini(part);
}

static uint64_t estimate_samples(const struct recording *recording)
{
	uint64_t aux_bytes = 0;

	ARRAY_FOR_EACH(chunk, &recording->index.aux_chunks)
		aux_bytes += chunk->payload.size;
	return recording->index.record_counts[PERF_RECORD_SAMPLE] +
	       aux_bytes / AUX_BYTES_PER_SAMPLE;
}

struct sorted_line {
	uint64_t position, space;
};

/* Later steps go through the lines by number, and neighbours in memory are often used together. */
static void number_by_position(struct line_set *set)
{
	SCOPED_ARRAY ARRAY(struct sorted_line) lines = { 0 };

	HASH_FOR_EACH(entry, &set->lines, struct line_set_entry)
		ARRAY_PUSH(&lines, (struct sorted_line){ entry->key.position, entry->key.space });
	sort_by_key(lines.items, lines.count, sizeof(*lines.items));
	hash_table_clear(&set->lines);
	ARRAY_FOR_EACH(line, &lines)
		line_set_add(set, &(struct line_key){ line->space, line->position });
}

static void totals_scan_fini(struct totals_scan *scan)
{
	sharing_filter_fini(&scan->filter);
}

bool recording_totals_take(struct recording_totals *totals, struct recording *recording,
			   uint32_t line_size, struct error *err)
{
	uint64_t samples = estimate_samples(recording);
	SCOPED(totals_scan) context = { totals, line_size,
					.batches_per_gap_count = samples / AMPLE_GAPS + 1 };
	struct access_scan scan = { .stage = "Counting",
				    .state_size = sizeof(struct counter_state),
				    .consume = take_batch,
				    .collect = collect,
				    .context = &context };

	sharing_filter_init(&context.filter, samples);
	*totals = (struct recording_totals){ .first_ns = TIME_UNKNOWN,
					     .marked_part = sharing_filter_part(samples) };
	if (!access_scan_run(recording, &scan, err))
		return false;
	number_by_position(&totals->candidates);
	totals->period_ns = sample_source_timer_ns(&recording->file);
	if (!totals->period_ns)
		totals->period_ns = median_gap(context.gaps);
	return true;
}

void recording_totals_fini(struct recording_totals *totals)
{
	line_set_fini(&totals->candidates);
}
