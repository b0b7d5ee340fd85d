// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/tally.h"

#include "util/base/scoped.h"
#include "util/sample/scan.h"

enum {
	TYPICAL_SAMPLE_BYTES = 48 /* on the small side: too many partitions cost little */
};

struct counting {
	struct mem_tally *tally;
	struct site_cache *sites;
	const struct mem_layout *layout;
	const struct recording *recording;
	struct mem_event_totals **totals; /* for each worker */
};

static uint64_t amount_of(enum mem_amount amount, const struct mem_sample *sample, uint64_t cost)
{
	switch (amount) {
	case AMOUNT_SAMPLES:
		return 1;
	case AMOUNT_COST:
		return cost;
	case AMOUNT_PERIOD:
		return sample->period;
	case AMOUNT_WEIGHT:
		return sample->weight;
	case AMOUNT_WEIGHT2:
		return sample->weight2;
	default:
		return sample->weight3;
	}
}

static void add_to_row(const struct counting *counting, uint64_t *sums,
		       const struct mem_sample *sample, uint64_t cost)
{
	sums[SUM_SAMPLES]++;
	sums[SUM_COST] += cost;
	ARRAY_FOR_EACH(column, &counting->layout->summed) {
		const struct mem_measure *measure = column->field.measure;
		size_t part = measure->part_of ?
				      measure->part_of(&counting->recording->machine, sample) :
				      0;

		if (part < MAX(measure->part_count, 1))
			sums[column->slot + part] += amount_of(measure->amount, sample, cost);
	}
}

static void add_to_event(const struct counting *counting, struct mem_event_totals *totals,
			 const struct mem_sample *sample, uint64_t cost)
{
	totals->samples++;
	totals->cost += cost;
	latency_tally_add(&totals->weight, sample->weight, 1);
	if (counting->recording->source == SOURCE_SPE) {
		latency_tally_add(&totals->weight2, sample->weight2, 1);
		latency_tally_add(&totals->weight3, sample->weight3, 1);
	}
}

static bool count_batch(const struct counting *counting, unsigned worker,
			const struct mem_sample *samples, size_t count, struct error *err)
{
	uint64_t keys[GROUP_BATCH][MEM_KEY_WORDS_MAX], *sums[GROUP_BATCH];
	const struct mem_sample *counted[GROUP_BATCH];
	uint32_t sites[GROUP_BATCH];
	size_t kept = 0;

	site_cache_find_batch(counting->sites, worker, samples, count, sites);
	for (size_t i = 0; i < count; i++) {
		mem_layout_make_key(counting->layout, sites[i], &samples[i], keys[kept]);
		counted[kept] = &samples[i];
		kept += sites[i] != SITE_NONE;
	}
	if (!group_sums_locate(&counting->tally->sums, worker, (uint64_t *)keys, MEM_KEY_WORDS_MAX,
			       kept, sums, err))
		return false;
	for (size_t i = 0; i < kept; i++) {
		uint64_t cost = mem_layout_cost(counting->layout, counted[i]);

		add_to_row(counting, sums[i], counted[i], cost);
		add_to_event(counting, &counting->totals[worker][counted[i]->event], counted[i],
			     cost);
	}
	return true;
}

static bool consume(void *context, unsigned worker, const struct mem_sample *samples, size_t count,
		    struct error *err)
{
	for (size_t first = 0; first < count; first += GROUP_BATCH)
		if (!count_batch(context, worker, samples + first, MIN(count - first, GROUP_BATCH),
				 err))
			return false;
	return true;
}

static void free_totals(struct mem_event_totals *events, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		latency_tally_fini(&events[i].weight);
		latency_tally_fini(&events[i].weight2);
		latency_tally_fini(&events[i].weight3);
	}
	free(events);
}

static void add_worker_totals(struct mem_tally *tally, struct mem_event_totals *part)
{
	for (size_t i = 0; i < tally->event_count; i++) {
		tally->events[i].samples += part[i].samples;
		tally->events[i].cost += part[i].cost;
		latency_tally_merge(&tally->events[i].weight, &part[i].weight);
		latency_tally_merge(&tally->events[i].weight2, &part[i].weight2);
		latency_tally_merge(&tally->events[i].weight3, &part[i].weight3);
	}
	free_totals(part, tally->event_count);
}

static struct group_shape shape_of(const struct mem_layout *layout)
{
	return (struct group_shape){ .key_words = layout->key_words + !!layout->percents.count,
				     .sum_words = layout->sum_words,
				     .partition_words = layout->key_words };
}

bool mem_tally_collect(struct mem_tally *tally, struct site_cache *sites,
		       struct group_limits limits, struct error *err)
{
	struct recording *recording = sites->sites->names->recording;
	unsigned workers = recording->workers.count;
	SCOPED_FREE struct mem_event_totals **totals = xcalloc(workers, sizeof(*totals));
	struct counting counting = { tally, sites, sites->sites->layout, recording, totals };
	struct scan scan = { .stage = "Counting", .consume = consume, .context = &counting };

	group_sums_init(&tally->sums, shape_of(counting.layout), limits, workers,
			recording->file.data.size / TYPICAL_SAMPLE_BYTES);
	tally->event_count = recording->events.list.count;
	tally->events = xcalloc(tally->event_count, sizeof(*tally->events));
	/* The spare element keeps the totals of two workers off one cache line. */
	for (unsigned worker = 0; worker < workers; worker++)
		totals[worker] = xcalloc(tally->event_count + 1, sizeof(**totals));
	bool done = scan_parallel(recording, &scan, err) && group_sums_finish(&tally->sums, err);

	for (unsigned worker = 0; worker < workers; worker++)
		add_worker_totals(tally, totals[worker]);
	return done;
}

void mem_tally_fini(struct mem_tally *tally)
{
	group_sums_fini(&tally->sums);
	free_totals(tally->events, tally->event_count);
}
