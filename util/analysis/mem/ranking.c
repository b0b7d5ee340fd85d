// SPDX-License-Identifier: GPL-2.0-only
/*
 * A row starts with words that are built so that sorting rows as arrays of words gives the order
 * that was asked for: a label's rank or a number for a key, which ascends, and the complement of a
 * sum for a measure, which descends. With `--sort time,overhead,sym`, a row of cost 70 in the step
 * from 100 ns starts { 100, ~70 }, and so precedes { 100, ~30 } and { 200, ~90 }. Ties fall to the
 * key behind those words, which holds the site's rank and not its number: numbers depend on which
 * worker met a site first.
 */
#include "util/analysis/mem/ranking.h"

#include <assert.h>

#include "util/analysis/spill/word_sort.h"
#include "util/base/scoped.h"

/* One event's rows in the partition at hand. */
struct partition_rows {
	ARRAY(uint64_t) words;
	size_t kept, found;
};

struct ranker {
	struct group_reader reader;
	struct partition_rows *rows; /* for each event */
};

struct row_ranking {
	const struct mem_tally *tally;
	const struct mem_sites *sites;
	const struct mem_layout *layout;
	size_t most_rows;
	struct mem_event_rows *events;
	struct ranker *rankers; /* for each worker */
};

/* The entries that make one row: one for each latency if there are percentiles, else just one. */
struct row_entries {
	const uint64_t *first, *end;
	size_t key_words, entry_words;
};

static uint64_t percentile(const struct row_entries *entries, uint64_t samples, unsigned percent)
{
	const uint64_t *entry = entries->first;
	size_t latency = entries->key_words - 1, count = entries->key_words + SUM_SAMPLES;

	if (!entry[latency]) {
		samples -= entry[count];
		entry += entries->entry_words;
	}
	for (uint64_t seen = 0; entry < entries->end; entry += entries->entry_words) {
		seen += entry[count];
		if (seen >= percentile_rank(samples, percent))
			return entry[latency];
	}
	return 0;
}

static void add_up(const struct mem_layout *layout, const struct row_entries *entries,
		   uint64_t *sums)
{
	for (size_t word = 0; word < layout->sum_words; word++) {
		sums[word] = 0;
		for (const uint64_t *entry = entries->first; entry < entries->end;
		     entry += entries->entry_words)
			sums[word] += entry[entries->key_words + word];
	}
	assert(sums[SUM_SAMPLES]); /* an entry exists only because a sample was added to it */
	for (size_t i = 0; i < layout->percents.count; i++)
		sums[layout->sum_words + i] =
			percentile(entries, sums[SUM_SAMPLES], layout->percents.items[i]);
}

static uint64_t order_word(const struct row_ranking *ranking, const struct mem_column *column,
			   const uint64_t *key, const uint64_t *sums)
{
	const struct mem_key *by = column->field.key;

	if (by && by->number)
		return mem_layout_number(ranking->layout, key, by->number);
	if (by)
		return mem_sites_label(ranking->sites, mem_key_site(key), column->slot)->rank;
	return mem_measure_order(column, sums);
}

static void add_row(const struct row_ranking *ranking, struct ranker *ranker,
		    const struct row_entries *entries)
{
	const struct mem_layout *layout = ranking->layout;
	size_t event = mem_sites_event(ranking->sites, mem_key_site(entries->first));
	size_t words = mem_layout_row_words(layout);
	struct partition_rows *rows = &ranker->rows[event];

	ARRAY_RESERVE(&rows->words, (rows->kept + 1) * words);
	uint64_t *row = rows->words.items + rows->kept * words;
	uint64_t *key = row + layout->order.count, *sums = key + layout->key_words;

	for (size_t word = 0; word < layout->key_words; word++)
		key[word] = entries->first[word];
	add_up(layout, entries, sums);
	for (size_t i = 0; i < layout->order.count; i++)
		row[i] = order_word(ranking, &layout->order.items[i], key, sums);
	rows->found++;
	rows->kept += (double)sums[SUM_COST] >= ranking->events[event].least_cost;
}

static void rank_sites(const void *context, uint64_t *entries, size_t count)
{
	const struct row_ranking *ranking = context;
	size_t words = group_entry_words(&ranking->tally->sums.shape);

	for (uint64_t *key = entries; count--; key += words)
		mem_key_set_site(key, ranking->sites->rank_of_site[mem_key_site(key)]);
}

static void make_rows(const struct row_ranking *ranking, struct ranker *ranker)
{
	const struct group_shape *shape = &ranking->tally->sums.shape;
	const uint64_t *first = ranker->reader.entries.items;
	struct row_entries entries = { first, first, shape->key_words, group_entry_words(shape) };
	bool split_by_latency = shape->partition_words < shape->key_words;

	if (!ranker->reader.entries.count)
		return;
	for (const uint64_t *end = first + ranker->reader.entries.count; entries.first < end;
	     entries.first = entries.end) {
		do
			entries.end += entries.entry_words;
		while (split_by_latency && entries.end < end &&
		       !word_compare(entries.first, entries.end, shape->partition_words));
		add_row(ranking, ranker, &entries);
	}
}

static bool rank_partition(void *context, unsigned worker, size_t partition, struct error *err)
{
	const struct row_ranking *ranking = context;
	struct ranker *ranker = &ranking->rankers[worker];
	size_t words = mem_layout_row_words(ranking->layout);

	if (!group_sums_read(&ranking->tally->sums, partition, &ranker->reader, err))
		return false;
	make_rows(ranking, ranker);
	for (size_t event = 0; event < ranking->tally->event_count; event++) {
		struct partition_rows *rows = &ranker->rows[event];
		size_t count = rows->kept;

		ranking->events[event].found += rows->found;
		rows->kept = rows->found = 0;
		/* They were made in the order of their keys. */
		ARRAY_RESERVE(&ranker->reader.spare, count * words);
		word_sort_into(ranker->reader.spare.items, rows->words.items, count, words,
			       ranking->layout->order.count);
		if (!sorted_rows_add(&ranking->events[event].rows, ranker->reader.spare.items,
				     MIN(count, ranking->most_rows), err))
			return false;
	}
	return true;
}

static void ranker_fini(struct ranker *ranker, size_t event_count)
{
	for (size_t event = 0; event < event_count; event++)
		ARRAY_FREE(&ranker->rows[event].words);
	free(ranker->rows);
	group_reader_fini(&ranker->reader);
}

bool mem_rank_rows(const struct mem_tally *tally, const struct mem_sites *sites, size_t most_rows,
		   struct mem_event_rows *events, struct error *err)
{
	const struct workers *workers = &sites->names->recording->workers;
	SCOPED_FREE struct ranker *rankers = xcalloc(workers->count, sizeof(*rankers));
	struct row_ranking ranking = { tally, sites, sites->layout, most_rows, events, rankers };

	for (unsigned worker = 0; worker < workers->count; worker++)
		rankers[worker] = (struct ranker){
			{ rank_sites, &ranking },
			xcalloc(tally->event_count, sizeof(struct partition_rows)),
		};
	bool done = workers_run(workers, "Sorting", tally->sums.partition_count, rank_partition,
				&ranking, err);

	for (unsigned worker = 0; worker < workers->count; worker++)
		ranker_fini(&rankers[worker], tally->event_count);
	return done;
}
