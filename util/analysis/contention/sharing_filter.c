// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/sharing_filter.h"

#include "util/analysis/contention/access_scan.h"

/* A cell: the first thread, a count that stops at MIN_SHARING_SAMPLES, and two flags. */
enum {
	CELL_COUNT_MASK = 7,
	CELL_WRITTEN = 1 << 3,
	CELL_SEVERAL_THREADS = 1 << 4,
	CELL_THREAD_SHIFT = 5,
	CELL_PASSES = MIN_SHARING_SAMPLES | CELL_WRITTEN | CELL_SEVERAL_THREADS,
};

enum {
	GAP_FRACTION_BITS = 4,
	GAP_BUCKETS = 64 << GAP_FRACTION_BITS,
	GAP_THREADS = 128,
	PREFETCHED = 16,
};

struct filter_state {
	struct kind_cache kinds;
	uint64_t gaps[GAP_BUCKETS];
};

struct filter_scan {
	struct sharing_filter *filter;
	uint32_t line_size;
	uint64_t gaps[GAP_BUCKETS];
};

static _Atomic uint32_t *cell_of(const struct sharing_filter *filter, const struct line_key *line)
{
	return &filter->cells[(hash_words(line, sizeof(*line)) >> 32) * filter->cell_count >> 32];
}

static uint32_t with_access(uint32_t cell, int32_t tid, bool writes)
{
	uint32_t thread = (uint32_t)tid << CELL_THREAD_SHIFT;

	if (!cell)
		cell = thread;
	else if ((cell ^ thread) >> CELL_THREAD_SHIFT)
		cell |= CELL_SEVERAL_THREADS;
	cell += (cell & CELL_COUNT_MASK) < MIN_SHARING_SAMPLES;
	return cell | (writes ? CELL_WRITTEN : 0);
}

/* A cell soon stops changing, and is then only read: we do not fight over lines ourselves. */
static void mark(_Atomic uint32_t *cell, int32_t tid, bool writes)
{
	uint32_t seen = atomic_load_explicit(cell, memory_order_relaxed), wanted;

	do
		wanted = with_access(seen, tid, writes);
	while (wanted != seen && !atomic_compare_exchange_weak(cell, &seen, wanted));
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

/* Within a batch only, so that the result does not depend on which thread reads what. */
static void count_gaps(struct filter_state *state, const struct mem_sample *samples, size_t count)
{
	const struct mem_sample *latest[GAP_THREADS] = { 0 };

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		const struct mem_sample **before = &latest[(uint32_t)sample->tid % GAP_THREADS];

		if (sample->role != ROLE_MEASURED || sample->time_ns == TIME_UNKNOWN)
			continue;
		if (*before && (*before)->tid == sample->tid &&
		    (*before)->time_ns < sample->time_ns)
			state->gaps[gap_bucket(sample->time_ns - (*before)->time_ns)]++;
		*before = sample;
	}
}

static void mark_batch(void *context, void *private, const struct mem_sample *samples, size_t count)
{
	const struct filter_scan *scan = context;
	struct filter_state *state = private;
	_Atomic uint32_t *cells[PREFETCHED];

	count_gaps(state, samples, count);
	/* Nearly every cell is a cache miss, so ask for it some samples ahead. */
	for (size_t i = 0; i < count + PREFETCHED; i++) {
		if (i >= PREFETCHED) {
			const struct mem_sample *sample = &samples[i - PREFETCHED];
			struct access_kind kind = kind_cache_get(&state->kinds, sample);

			if (kind.reads || kind.writes)
				mark(cells[i % PREFETCHED], sample->tid, kind.writes);
		}
		if (i < count) {
			cells[i % PREFETCHED] = cell_of(
				scan->filter,
				(struct line_key[]){ line_key_of(&samples[i], scan->line_size) });
			__builtin_prefetch((const void *)cells[i % PREFETCHED]);
		}
	}
}

static void collect(void *context, void *private)
{
	struct filter_scan *scan = context;
	const struct filter_state *state = private;

	for (size_t bucket = 0; bucket < GAP_BUCKETS; bucket++)
		scan->gaps[bucket] += state->gaps[bucket];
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

bool sharing_filter_fill(struct sharing_filter *filter, struct recording *recording,
			 uint32_t line_size, uint64_t sample_count, struct error *err)
{
	struct filter_scan context = { filter, line_size };
	struct access_scan scan = { .stage = "Looking for sharing",
				    .state_size = sizeof(struct filter_state),
				    .consume = mark_batch,
				    .collect = collect,
				    .context = &context };

	/* With a cell for each sample, under one in a thousand fills up by chance. */
	filter->cell_count = MIN(sample_count + 1, UINT32_MAX);
	filter->cells = xcalloc(filter->cell_count, sizeof(*filter->cells));
	if (!access_scan_run(recording, &scan, err))
		return false;
	filter->usual_gap_ns = median_gap(context.gaps);
	return true;
}

bool sharing_filter_passes(const struct sharing_filter *filter, const struct line_key *line)
{
	return atomic_load_explicit(cell_of(filter, line), memory_order_relaxed) %
		       (1 << CELL_THREAD_SHIFT) ==
	       CELL_PASSES;
}

void sharing_filter_fini(struct sharing_filter *filter)
{
	free((void *)filter->cells);
	filter->cells = NULL;
}
