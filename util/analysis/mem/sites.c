// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/sites.h"

#include <assert.h>

#include "util/analysis/spill/word_sort.h"
#include "util/base/scoped.h"

static uint64_t add_label(struct mem_sites *sites, struct mem_label label)
{
	const struct cell *cell = &label.cell;
	struct known_label wanted = {
		{ cell->type, cell->type == CELL_TEXT ? (uintptr_t)cell->text : cell->number,
		  label.identity }
	};
	struct known_label *known = HASH_INSERT(&sites->labels, struct known_label, &wanted.key);

	/* A mapping that grew is recorded again. The longest can name every address. */
	if (!known->label.mapping ||
	    (label.mapping && label.mapping->end > known->label.mapping->end))
		known->label = label;
	return known - HASH_ENTRIES(&sites->labels, struct known_label);
}

uint32_t mem_sites_add(struct mem_sites *sites, const struct mem_sample *sample)
{
	size_t count = 1 + sites->layout->labelled.count, size = 8 * count;

	if (!mem_scope_admits(sites->scope, sites->names, sample))
		return SITE_NONE;
	SCOPED_FREE uint64_t *words = xcalloc(count, sizeof(*words));

	words[0] = sample->event;
	for (size_t i = 1; i < count; i++)
		words[i] = add_label(
			sites, sites->layout->labelled.items[i - 1]->label(sites->names, sample));
	const char *site = hash_table_insert(&sites->sites, words, size, size);

	assert(size);
	return (site - (const char *)sites->sites.entries) / size;
}

static int compare_labels(const void *left, const void *right, void *context)
{
	const struct known_label *all = context;
	const struct known_label *a = &all[*(const uint32_t *)left];
	const struct known_label *b = &all[*(const uint32_t *)right];

	if (a->key.type != b->key.type)
		return COMPARE(a->key.type, b->key.type);
	if (a->key.value == b->key.value)
		return COMPARE(a->key.identity, b->key.identity);
	if (a->key.type == CELL_TEXT)
		return strcmp(a->label.cell.text, b->label.cell.text);
	return COMPARE(a->key.value, b->key.value);
}

static void rank_labels(struct mem_sites *sites)
{
	struct known_label *labels = sites->labels.entries;
	SCOPED_FREE uint32_t *label_of_rank = xcalloc(sites->labels.count, sizeof(*label_of_rank));

	for (size_t i = 0; i < sites->labels.count; i++)
		label_of_rank[i] = i;
	qsort_r(label_of_rank, sites->labels.count, sizeof(*label_of_rank), compare_labels, labels);
	for (size_t rank = 0; rank < sites->labels.count; rank++)
		labels[label_of_rank[rank]].rank = rank;
}

void mem_sites_rank(struct mem_sites *sites)
{
	const struct known_label *labels = sites->labels.entries;
	const uint64_t *words = sites->sites.entries;
	size_t count = sites->sites.count, width = 1 + sites->layout->labelled.count;
	/* Of each site: its event, its labels' ranks and its number. */
	SCOPED_FREE uint64_t *records = xcalloc(count, 8 * (width + 1));

	rank_labels(sites);
	for (size_t site = 0; site < count; site++) {
		uint64_t *record = records + site * (width + 1);

		record[0] = words[site * width];
		for (size_t i = 1; i < width; i++)
			record[i] = labels[words[site * width + i]].rank;
		record[width] = site;
	}
	word_sort(records, count, width + 1);
	sites->site_of_rank = xcalloc(count, sizeof(*sites->site_of_rank));
	sites->rank_of_site = xcalloc(count, sizeof(*sites->rank_of_site));
	sites->ranked = xcalloc(count, width * sizeof(*sites->ranked));
	for (size_t rank = 0; rank < count; rank++) {
		size_t site = records[rank * (width + 1) + width];

		sites->site_of_rank[rank] = site;
		sites->rank_of_site[site] = rank;
		for (size_t i = 0; i < width; i++)
			sites->ranked[rank * width + i] = words[site * width + i];
	}
}

void mem_sites_fini(struct mem_sites *sites)
{
	hash_table_fini(&sites->labels);
	hash_table_fini(&sites->sites);
	free(sites->rank_of_site);
	free(sites->site_of_rank);
	free(sites->ranked);
}
