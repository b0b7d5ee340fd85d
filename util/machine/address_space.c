// SPDX-License-Identifier: GPL-2.0-only
/*
 * Mappings overlap freely, so a lookup wants the newest one that covers an address and is no newer
 * than a time. The starts and ends of all mappings cut the addresses into leaves of a segment tree.
 * A mapping is listed in the few nodes whose leaves it covers exactly, so the candidates for an
 * address are on the path from its leaf to the root, and a binary search by time finds each node's.
 *
 * With A = [0, 4) mapped at time 1 and B = [1, 2) at time 5, A is in the root and B in leaf 1.
 * Address 1 at time 3 meets B, which is too new, and then A. The answer holds until time 4.
 */
#include "util/machine/address_space.h"

#include <assert.h>

#include "util/base/scoped.h"
#include "util/base/sort.h"

enum {
	FEW_MAPPINGS = 24
};

static void find_bounds(struct address_space *space, struct arena *arena)
{
	SCOPED_FREE uint64_t *bounds = xcalloc(2 * space->count + 1, sizeof(*bounds));
	size_t distinct = 1;

	/* bounds[0] stays 0, so that every address below the last bound has a leaf. */
	for (size_t i = 0; i < space->count; i++) {
		bounds[2 * i + 1] = space->mappings[i].start;
		bounds[2 * i + 2] = space->mappings[i].end;
	}
	sort_by_key(bounds, 2 * space->count + 1, sizeof(*bounds));
	for (size_t i = 1; i <= 2 * space->count; i++)
		if (bounds[i] != bounds[distinct - 1])
			bounds[distinct++] = bounds[i];
	space->bounds = arena_copy(arena, bounds, distinct, sizeof(*bounds));
	space->leaves = distinct - 1;
}

static size_t leaf_of(const struct address_space *space, uint64_t addr)
{
	return count_up_to(space->bounds, space->leaves + 1, addr) - 1;
}

static void list_in_node(uint32_t *next, uint32_t *covers, size_t node, uint32_t mapping)
{
	if (covers)
		covers[next[node]] = mapping;
	next[node]++;
}

/* Advances @next for each node that a mapping is listed in, and lists it if there are @covers. */
static void distribute(const struct address_space *space, uint32_t *next, uint32_t *covers)
{
	for (size_t i = 0; i < space->count; i++) {
		size_t low = space->leaves + leaf_of(space, space->mappings[i].start);
		size_t high = space->leaves + leaf_of(space, space->mappings[i].end);

		for (; low < high; low /= 2, high /= 2) {
			if (low % 2)
				list_in_node(next, covers, low++, i);
			if (high % 2)
				list_in_node(next, covers, --high, i);
		}
	}
}

void address_space_init(struct address_space *space, const struct mapping *mappings, size_t count,
			struct arena *arena)
{
	*space = (struct address_space){ .mappings = mappings, .count = count };
	for (size_t i = 0; i < count; i++)
		assert(mappings[i].start <= mappings[i].end);
	if (count <= FEW_MAPPINGS)
		return;
	find_bounds(space, arena);

	/*
	 * A counting sort in one array: node n is counted in starts[n + 2]. After the prefix sum,
	 * starts[n + 1] is where its list begins, and filling the list moves that to its end.
	 */
	uint32_t *starts = ARENA_NEW(arena, uint32_t, 2 * space->leaves + 2);

	distribute(space, starts + 2, NULL);
	for (size_t node = 2; node < 2 * space->leaves + 2; node++)
		starts[node] += starts[node - 1];
	uint32_t *covers = ARENA_NEW(arena, uint32_t, starts[2 * space->leaves + 1]);

	distribute(space, starts + 1, covers);
	space->list_starts = starts;
	space->covers = covers;
}

/* Takes account of a mapping that covers the address. */
static void consider(struct mapping_extent *extent, const struct mapping *mapping, uint64_t time_ns)
{
	if (mapping->time_ns > time_ns) {
		extent->last_ns = MIN(extent->last_ns, mapping->time_ns - 1);
	} else if (!extent->mapping || mapping > extent->mapping) {
		extent->mapping = mapping;
		extent->first_ns = MAX(extent->first_ns, mapping->time_ns);
	}
}

static void narrow(struct mapping_extent *extent, uint64_t addr, uint64_t bound)
{
	if (bound <= addr)
		extent->first_addr = MAX(extent->first_addr, bound);
	else
		extent->last_addr = MIN(extent->last_addr, bound - 1);
}

static void find_in_list(const struct address_space *space, uint64_t addr, uint64_t time_ns,
			 struct mapping_extent *extent)
{
	for (size_t i = space->count; i-- && !extent->mapping;) {
		const struct mapping *mapping = &space->mappings[i];

		narrow(extent, addr, mapping->start);
		narrow(extent, addr, mapping->end);
		if (mapping->start <= addr && addr < mapping->end)
			consider(extent, mapping, time_ns);
	}
}

static void find_in_node(const struct address_space *space, size_t node, uint64_t time_ns,
			 struct mapping_extent *extent)
{
	uint32_t first = space->list_starts[node], end = space->list_starts[node + 1];
	uint32_t low = first, high = end;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (space->mappings[space->covers[middle]].time_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	if (low > first)
		consider(extent, &space->mappings[space->covers[low - 1]], time_ns);
	if (low < end)
		consider(extent, &space->mappings[space->covers[low]], time_ns);
}

void address_space_find(const struct address_space *space, uint64_t addr, uint64_t time_ns,
			struct mapping_extent *extent)
{
	extent->mapping = NULL;
	if (!space->bounds) {
		find_in_list(space, addr, time_ns, extent);
		return;
	}
	size_t leaf = leaf_of(space, addr);

	narrow(extent, addr, space->bounds[leaf]);
	if (leaf == space->leaves)
		return;
	narrow(extent, addr, space->bounds[leaf + 1]);
	for (size_t node = space->leaves + leaf; node; node /= 2)
		find_in_node(space, node, time_ns, extent);
}
