// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/site_cache.h"

#include "util/analysis/mem/locality.h"

enum {
	CACHE_ENTRIES_MAX = 1 << 17,
	/* The default keys need no more, and a short key of fixed size is compared inline. */
	BASIC_NEEDS = NEED_CODE | NEED_DATA | NEED_SOURCE,
};

struct worker_sites {
	struct hash_table table;
	char apart[64]; /* keeps the next worker's table off this one's cache line */
};

/* A fact that no label needs stays 0. */
struct basic_facts {
	const struct mapping *code, *data;
	uint64_t ip, data_src;
	uint16_t event, cpu_mode, page_shift, upper_half;
};

struct all_facts {
	struct basic_facts basic;
	const char *comm;
	int32_t pid, tid, cpu, data_node;
	uint64_t owner, allocator, offset;
	uint64_t cgroup, code_page_size, transaction;
};

struct basic_entry {
	struct basic_facts key;
	uint32_t site;
};

struct full_entry {
	struct all_facts key;
	uint32_t site;
};

static inline struct basic_facts basic_facts_of(unsigned needs, const struct mem_sample *sample)
{
	return (struct basic_facts){
		.code = needs & NEED_CODE ? sample->code : NULL,
		.ip = needs & NEED_CODE ? sample->ip : 0,
		.data = needs & NEED_DATA ? sample->data : NULL,
		.page_shift = needs & NEED_DATA ? sample->page_shift : 0,
		.upper_half = needs & NEED_DATA ? is_kernel_address(sample->addr) : 0,
		.data_src = needs & NEED_SOURCE ? sample->data_src : 0,
		.event = sample->event,
		.cpu_mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK,
	};
}

static void add_object_facts(struct all_facts *facts, unsigned needs, struct mem_names *names,
			     const struct mem_sample *sample)
{
	struct allocation allocation;
	bool allocated = false;

	if (names->allocations) {
		pthread_mutex_lock(&names->lock);
		allocated = mem_names_find_allocation(names, sample, &allocation);
		if (allocated)
			facts->allocator = hash_words(allocation.returns, 8 * allocation.depth);
		pthread_mutex_unlock(&names->lock);
	}
	if (allocated)
		facts->offset = needs & NEED_OFFSET ? sample->addr - allocation.start : 0;
	else if (mapping_may_hold_symbols(names->recording->machine.timeline, sample->data))
		facts->offset = sample->addr;
}

static struct all_facts all_facts_of(unsigned needs, struct mem_names *names,
				     const struct mem_sample *sample)
{
	struct all_facts facts = { basic_facts_of(needs, sample) };
	struct sample_record fields;

	if (needs & NEED_TASK) {
		facts.comm = sample->comm;
		facts.pid = sample->pid;
		facts.tid = sample->tid;
		facts.owner = sample->owner;
	}
	if (needs & NEED_CPU)
		facts.cpu = sample->cpu;
	if (needs & NEED_DATA_NODE)
		facts.data_node = locality_data_node(&names->recording->machine, sample);
	if (needs & NEED_OBJECT)
		add_object_facts(&facts, needs, names, sample);
	if (needs & NEED_RECORD && recording_parse_sample(names->recording, sample, &fields)) {
		facts.cgroup = fields.cgroup;
		facts.code_page_size = fields.code_page_size;
		facts.transaction = fields.transaction;
	}
	return facts;
}

/* Both kinds of entry are their facts and then the site, padded to a word. */
static uint32_t *add_entry(struct hash_table *table, const void *facts, size_t size, bool *is_new)
{
	if (table->count == CACHE_ENTRIES_MAX)
		hash_table_clear(table);
	size_t known = table->count;
	char *entry = hash_table_insert(table, facts, size, size + 8);

	*is_new = table->count > known;
	return (uint32_t *)(entry + size);
}

/* With the names' lock held. */
static uint32_t find_in_shared(struct site_cache *cache, struct hash_table *own, const void *facts,
			       size_t size, const struct mem_sample *sample)
{
	bool is_new;

	uint32_t *shared = add_entry(&cache->shared, facts, size, &is_new);

	if (is_new)
		*shared = mem_sites_add(cache->sites, sample);
	return *add_entry(own, facts, size, &is_new) = *shared;
}

static uint32_t lock_and_find(struct site_cache *cache, struct hash_table *own, const void *facts,
			      size_t size, const struct mem_sample *sample)
{
	pthread_mutex_lock(&cache->sites->names->lock);
	uint32_t site = find_in_shared(cache, own, facts, size, sample);

	pthread_mutex_unlock(&cache->sites->names->lock);
	return site;
}

static uint32_t find_by_all_facts(struct site_cache *cache, struct hash_table *own,
				  const struct mem_sample *sample)
{
	struct all_facts facts = all_facts_of(cache->needs, cache->sites->names, sample);
	const struct full_entry *entry = HASH_FIND(own, struct full_entry, &facts);

	return entry ? entry->site : lock_and_find(cache, own, &facts, sizeof(facts), sample);
}

uint32_t site_cache_find(struct site_cache *cache, unsigned worker, const struct mem_sample *sample)
{
	struct hash_table *own = &cache->workers[worker].table;

	if (sample->role != ROLE_MEASURED)
		return SITE_NONE;
	if (cache->needs & ~BASIC_NEEDS)
		return find_by_all_facts(cache, own, sample);
	struct basic_facts facts = basic_facts_of(cache->needs, sample);
	const struct basic_entry *entry = HASH_FIND(own, struct basic_entry, &facts);

	return entry ? entry->site : lock_and_find(cache, own, &facts, sizeof(facts), sample);
}

/* At first nearly every sample is new, so the lock is taken once for all of a batch. */
static void find_by_basic_facts(struct site_cache *cache, struct hash_table *own,
				const struct mem_sample *samples, size_t count, uint32_t *sites)
{
	const struct basic_entry *entries = HASH_ENTRIES(own, struct basic_entry);
	struct basic_facts facts[GROUP_BATCH];
	uint32_t hashes[GROUP_BATCH], unknown[GROUP_BATCH];
	size_t unknown_count = 0;

	for (size_t i = 0; i < count; i++) {
		facts[i] = basic_facts_of(cache->needs, &samples[i]);
		hashes[i] = hash_words(&facts[i], sizeof(*facts));
		hash_table_prefetch_slot(own, hashes[i]);
	}
	for (size_t i = 0; i < count; i++)
		hash_table_prefetch_entry(own, hashes[i], sizeof(*entries));
	for (size_t i = 0; i < count; i++) {
		uint32_t entry = hash_table_probe(own, hashes[i], &facts[i], sizeof(*facts),
						  sizeof(*entries))
					 ->entry;

		if (samples[i].role != ROLE_MEASURED)
			sites[i] = SITE_NONE;
		else if (entry)
			sites[i] = entries[entry - 1].site;
		else
			unknown[unknown_count++] = i;
	}
	if (!unknown_count)
		return;
	pthread_mutex_lock(&cache->sites->names->lock);
	for (const uint32_t *i = unknown; i < unknown + unknown_count; i++)
		sites[*i] = find_in_shared(cache, own, &facts[*i], sizeof(*facts), &samples[*i]);
	pthread_mutex_unlock(&cache->sites->names->lock);
}

void site_cache_find_batch(struct site_cache *cache, unsigned worker,
			   const struct mem_sample *samples, size_t count, uint32_t *sites)
{
	struct hash_table *own = &cache->workers[worker].table;

	if (own->count && !(cache->needs & ~BASIC_NEEDS))
		find_by_basic_facts(cache, own, samples, count, sites);
	else
		for (size_t i = 0; i < count; i++)
			sites[i] = site_cache_find(cache, worker, &samples[i]);
}

bool site_cache_init(struct site_cache *cache, struct mem_sites *sites, struct error *err)
{
	cache->sites = sites;
	cache->needs = sites->layout->needs | mem_scope_needs(sites->scope);
	cache->worker_count = sites->names->recording->workers.count;
	cache->workers = xcalloc(cache->worker_count, sizeof(*cache->workers));
	if (cache->needs & NEED_OBJECT)
		mem_names_load_objects(sites->names);
	return !(cache->needs & NEED_RECORD) || mem_names_load_cgroups(sites->names, err);
}

void site_cache_fini(struct site_cache *cache)
{
	for (unsigned worker = 0; worker < cache->worker_count; worker++)
		hash_table_fini(&cache->workers[worker].table);
	free(cache->workers);
	hash_table_fini(&cache->shared);
}
