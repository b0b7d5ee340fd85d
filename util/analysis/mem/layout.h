// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where the fields of a memory report lie in its arrays of words.
 *
 *	while counting   key | sums
 *	a finished row   order | key | sums | percentiles
 *
 * A key's first word has the site (see sites.h) above the weight; the other numbers follow.
 * For percentiles the key gets one more word while counting: the sample's latency.
 */
#pragma once

#include "util/analysis/mem/fields.h"

enum {
	SUM_SAMPLES,
	SUM_COST,
	MEM_KEY_WORDS_MAX = NUMBER_KINDS,
};

struct mem_column {
	struct mem_field field;
	size_t part; /* of a breakdown */
	size_t slot; /* a key's label in a site; a measure's word, counted from the first sum */
};

/* Where a column's number lies in a key. */
struct number_bits {
	uint64_t column; /* its column_bit() */
	size_t word;
	uint64_t mask;
};

/* What a sample costs, if not its latency. */
struct mem_costing {
	bool by_period; /* there are no memory samples */
	uint64_t timer_ns; /* of a software sampler; else 0 */
};

struct mem_layout {
	ARRAY(struct mem_column) columns;
	ARRAY(struct mem_column) order; /* keys, ascending; then measures, descending */
	ARRAY(const struct mem_key *) labelled;
	ARRAY(uint64_t) column_of_slot; /* the column_bit() of each of those */
	ARRAY(struct number_bits) numbered; /* for the columns whose key has a number */
	ARRAY(struct mem_column) summed; /* the measures that have sums of their own */
	ARRAY(unsigned) percents;
	unsigned needs; /* enum mem_need */
	bool has_number[NUMBER_KINDS];
	uint8_t word_of[NUMBER_KINDS];
	size_t key_words, sum_words;

	/* The caller sets these. */
	uint64_t quantum_ns, line_size;
	struct mem_costing costing;
};

/*
 * The columns are @fields, then the rest of @sort. Rows are ordered by @sort as far as its first
 * measure; if it has none, by the first measure of @fields, and then by overhead.
 */
void mem_layout_build(struct mem_layout *layout, const struct mem_fields *fields,
		      const struct mem_fields *sort);

/* A measure's cell in the row with these @sums. Overhead is a share of @base_cost. */
struct cell mem_measure_cell(const struct mem_column *column, const uint64_t *sums,
			     uint64_t base_cost);

/* A word that is smaller for the row that a measure puts first. */
uint64_t mem_measure_order(const struct mem_column *column, const uint64_t *sums);

void mem_layout_fini(struct mem_layout *layout);

static inline size_t mem_layout_row_words(const struct mem_layout *layout)
{
	return layout->order.count + layout->key_words + layout->sum_words + layout->percents.count;
}

static inline uint64_t mem_layout_cost(const struct mem_layout *layout,
				       const struct mem_sample *sample)
{
	if (layout->costing.timer_ns)
		return timer_ticks(sample, layout->costing.timer_ns);
	return layout->costing.by_period ? sample->period : MAX(sample->weight, 1);
}

/* Fills MEM_KEY_WORDS_MAX words at most: the key, and after it the latency. */
static inline void mem_layout_make_key(const struct mem_layout *layout, uint32_t site,
				       const struct mem_sample *sample, uint64_t *key)
{
	const bool *has = layout->has_number;
	uint64_t time_ns = sample->time_ns;

	*key++ = (uint64_t)site << 32 | (has[NUMBER_WEIGHT] ? sample->weight : 0);
	if (has[NUMBER_WEIGHT2] || has[NUMBER_WEIGHT3])
		*key++ = (has[NUMBER_WEIGHT2] ? (uint64_t)sample->weight2 << 16 : 0) |
			 (has[NUMBER_WEIGHT3] ? sample->weight3 : 0);
	if (has[NUMBER_ADDRESS])
		*key++ = sample->addr;
	if (has[NUMBER_LINE])
		*key++ = sample->addr - sample->addr % layout->line_size;
	if (has[NUMBER_PHYSICAL])
		*key++ = sample->phys_addr;
	if (has[NUMBER_TIME])
		*key++ = time_ns == TIME_UNKNOWN ? time_ns : time_ns - time_ns % layout->quantum_ns;
	*key = sample->weight;
}

static inline uint32_t mem_key_site(const uint64_t *key)
{
	return key[0] >> 32;
}

static inline void mem_key_set_site(uint64_t *key, uint32_t site)
{
	key[0] = (uint64_t)site << 32 | (uint32_t)key[0];
}

static inline uint64_t mem_number_mask(enum mem_number number)
{
	switch (number) {
	case NUMBER_WEIGHT:
		return UINT32_MAX;
	case NUMBER_WEIGHT2:
		return UINT64_MAX << 16;
	case NUMBER_WEIGHT3:
		return UINT16_MAX;
	default:
		return UINT64_MAX;
	}
}

static inline uint64_t mem_layout_number(const struct mem_layout *layout, const uint64_t *key,
					 enum mem_number number)
{
	uint64_t mask = mem_number_mask(number);

	return (key[layout->word_of[number]] & mask) >> __builtin_ctzll(mask);
}
