// SPDX-License-Identifier: GPL-2.0-only
#include "util/code/code_cache.h"

enum {
	MAX_STEPS = 200000,
	MAX_SWEPT_BYTES = 32 << 20,
	MAX_FUNCTION_BYTES = 1 << 20,
	MAX_NEIGHBOUR_SWEEPS = 16,
	/*
	 * Code in no known function is swept in windows, with a margin on each side. A sweep
	 * that starts inside an instruction finds the true boundaries within a few more.
	 */
	WINDOW_BYTES = 16 << 10,
	WINDOW_MARGIN = 16 << 10,
	CHECKED_BYTES = 128, /* on each side of the IP, in code that may be rewritten */
	/*
	 * Code that never stops changing must not keep the recorder busy, so windows have a
	 * budget, which each sample refills a little. Sweeping a byte takes about 60 ns.
	 */
	WINDOW_BUDGET_BYTES = 1 << 20,
	WINDOW_BYTES_PER_SAMPLE = 128,
};

struct cached_function {
	struct function_key {
		uint64_t owner, start, is_window;
	} key;
	struct swept_code code;
	uint64_t sweep; /* unique to this decoding of it */
	bool has_outside_jumps;
};

struct code_key {
	uint64_t sweep, ip, arrival;
};

struct cached_step {
	struct code_key key;
	struct code_step *step;
};

struct cached_block {
	struct code_key key;
	struct code_block block;
};

static void sweep(struct code_cache *cache, struct cached_function *entry,
		  const struct code_source *source)
{
	uint64_t start = entry->key.start;
	struct address_range range = { start, start };

	if (entry->key.is_window) {
		range.start = MAX(start, source->mapped.start + WINDOW_MARGIN) - WINDOW_MARGIN;
		range.end = MIN(start + WINDOW_BYTES + WINDOW_MARGIN, source->mapped.end);
	} else {
		range.end = image_function_end(source->image, start);
		if (range.end - start > MAX_FUNCTION_BYTES)
			range.end = start;
	}
	swept_code_fini(&entry->code);
	swept_code_init(&entry->code, source, range);
	entry->sweep = ++cache->sweeps;
	cache->swept_bytes += range.end - range.start;
}

static struct cached_function *entry_of(struct code_cache *cache, const struct code_place *place,
					uint64_t start, bool is_window)
{
	struct function_key key = { place->owner, start, is_window };

	return HASH_INSERT(&cache->functions, struct cached_function, &key);
}

static struct cached_function *function_at(struct code_cache *cache, const struct code_place *place,
					   uint64_t addr)
{
	const struct image *image = place->source.image;
	uint64_t start = image ? image_function_start(image, addr) : 0;

	if (!start)
		return NULL;
	struct cached_function *entry = entry_of(cache, place, start, false);

	if (!entry->sweep)
		sweep(cache, entry, &place->source);
	return range_has(entry->code.range, addr) ? entry : NULL;
}

/*
 * Compilers split a function into a hot and a cold part, which jump into each other's middle. So
 * the functions that @code jumps to are swept too, for their jumps back. That moves the cache's
 * entries, which is why @code is a copy; it shares its marks with the original.
 */
static void mark_jumps_from_outside(struct code_cache *cache, const struct code_place *place,
				    struct swept_code code)
{
	uint64_t last_sweep = cache->sweeps + MAX_NEIGHBOUR_SWEEPS, previous = 0;

	ARRAY_FOR_EACH(exit, &code.exits) {
		const struct cached_function *other = function_at(cache, place, *exit);

		if (other && other->sweep != previous) {
			previous = other->sweep;
			ARRAY_FOR_EACH(target, &other->code.exits)
				if (range_has(code.range, *target))
					swept_code_add_target(&code, *target, MARK_BRANCHED_TO);
		}
		if (cache->sweeps >= last_sweep)
			return;
	}
}

/* A process that has gone cannot have changed its code. */
static bool is_stale(const struct swept_code *code, const struct code_place *place)
{
	uint8_t now[2 * CHECKED_BYTES];
	size_t offset = MAX(place->ip - code->range.start, CHECKED_BYTES) - CHECKED_BYTES;
	uint64_t start = code->range.start + offset;
	size_t size = code_source_read(&place->source, start, now,
				       MIN(sizeof(now), code->range.end - start));

	return memcmp(now, code->bytes + offset, size) != 0;
}

static struct cached_function *window_at(struct code_cache *cache, const struct code_place *place)
{
	struct cached_function *entry =
		entry_of(cache, place, place->ip - place->ip % WINDOW_BYTES, true);

	cache->window_budget_used -= MIN(cache->window_budget_used, WINDOW_BYTES_PER_SAMPLE);
	if (range_has(entry->code.range, place->ip) &&
	    (place->source.image || !is_stale(&entry->code, place)))
		return entry;
	if (cache->window_budget_used > WINDOW_BUDGET_BYTES)
		return NULL;
	sweep(cache, entry, &place->source);
	cache->window_budget_used += entry->code.range.end - entry->code.range.start;
	return entry;
}

static const struct cached_function *code_at(struct code_cache *cache,
					     const struct code_place *place)
{
	struct cached_function *entry = function_at(cache, place, place->ip);

	if (!entry)
		return window_at(cache, place);
	if (entry->has_outside_jumps)
		return entry;
	entry->has_outside_jumps = true;
	mark_jumps_from_outside(cache, place, entry->code);
	return function_at(cache, place, place->ip);
}

static const struct code_step *step_at(struct code_cache *cache,
				       const struct cached_function *entry,
				       const struct instruction_set *set, uint64_t ip)
{
	struct code_key key = { entry->sweep, ip };
	struct cached_step *cached = HASH_INSERT(&cache->steps, struct cached_step, &key);
	struct code_step step = { .ip = ip };

	if (!cached->step && swept_code_decode(&entry->code, set, ip, &step.instruction))
		cached->step = arena_copy(&cache->arena, &step, 1, sizeof(step));
	return cached->step;
}

static void build_block(struct code_cache *cache, const struct cached_function *entry,
			const struct instruction_set *set, struct cached_block *cached)
{
	struct code_block *block = &cached->block;
	uint64_t ip = swept_code_walk_back(&entry->code, cached->key.ip, BLOCK_BEFORE,
					   cached->key.arrival == ARRIVAL_IN_SEQUENCE);
	const struct code_step *step;

	block->join = swept_code_join(&entry->code, set, cached->key.ip);
	while (block->count <= block->position + BLOCK_AFTER &&
	       (step = step_at(cache, entry, set, ip))) {
		block->steps[block->count++] = step;
		if (ip < cached->key.ip)
			block->position++;
		else if (step->instruction.flow != FLOW_NEXT)
			break;
		ip += step->instruction.length;
	}
}

const struct code_block *code_cache_block(struct code_cache *cache, const struct code_place *place,
					  enum arrival arrival)
{
	const struct cached_function *entry = code_at(cache, place);

	if (!entry)
		return NULL;
	struct code_key key = { entry->sweep, place->ip, arrival };
	struct cached_block *cached = HASH_INSERT(&cache->blocks, struct cached_block, &key);

	if (!cached->block.count)
		build_block(cache, entry, place->source.set, cached);
	return cached->block.count ? &cached->block : NULL;
}

bool code_cache_is_full(const struct code_cache *cache)
{
	return cache->steps.count > MAX_STEPS || cache->swept_bytes > MAX_SWEPT_BYTES;
}

void code_cache_fini(struct code_cache *cache)
{
	HASH_FOR_EACH(entry, &cache->functions, struct cached_function)
		swept_code_fini(&entry->code);
	hash_table_fini(&cache->functions);
	hash_table_fini(&cache->blocks);
	hash_table_fini(&cache->steps);
	arena_fini(&cache->arena);
	*cache = (struct code_cache){ 0 };
}
