// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/row_finder.h"

#include "util/analysis/mem/section.h"

bool row_finder_init(struct row_finder *finder, struct mem_table *table, size_t first_row,
		     size_t count)
{
	size_t size = 8 * table->report->request.layout->key_words;
	uint64_t key[MEM_KEY_WORDS_MAX];

	finder->report = table->report;
	finder->first_row = first_row;
	for (size_t row = first_row; row < first_row + count; row++) {
		if (!mem_table_seek(table, row))
			return false;
		memcpy(key, table->key, size);
		mem_key_set_site(key, table->site);
		hash_table_insert(&finder->keys, key, size, size);
	}
	return true;
}

uint64_t row_finder_find(void *finder, unsigned worker, const struct mem_sample *sample)
{
	const struct row_finder *self = finder;
	const struct mem_layout *layout = self->report->request.layout;
	size_t size = 8 * layout->key_words;
	uint64_t key[MEM_KEY_WORDS_MAX];

	mem_layout_make_key(layout, site_cache_find(&self->report->site_cache, worker, sample),
			    sample, key);
	const char *found = hash_table_find(&self->keys, key, size, size);

	return found ? self->first_row + (found - (const char *)self->keys.entries) / size :
		       CALL_GROUP_NONE;
}

void row_finder_fini(struct row_finder *finder)
{
	hash_table_fini(&finder->keys);
}
