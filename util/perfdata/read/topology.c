// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/topology.h"

#include "util/perfdata/limits.h"

enum {
	LINE_SIZE_MIN = 16,
	LINE_SIZE_MAX = 256,
};

bool topology_parse_cpu_count(struct features *features, struct cursor *in, struct error *err)
{
	features->cpus_available = cursor_u32(in);
	features->cpus_online = cursor_u32(in);
	return limit_check(MAX(features->cpus_available, features->cpus_online), CPU_LIMIT, "CPUs",
			   err);
}

bool topology_parse_total_memory(struct features *features, struct cursor *in,
				 struct error *err UNUSED)
{
	features->memory_kib = cursor_u64(in);
	return true;
}

static uint32_t count_strings(struct cursor *in)
{
	uint32_t count = cursor_u32(in);

	for (uint32_t i = 0; i < count && !in->overran; i++)
		cursor_bytes(in, cursor_u32(in));
	return in->overran ? 0 : count;
}

/* A list of CPUs for each socket, one for each core; since perf 4.4, each CPU's two ids. */
bool topology_parse_cpus(struct features *features, struct cursor *in, struct error *err UNUSED)
{
	features->sockets = count_strings(in);
	features->cores = count_strings(in);
	if (in->left / 8 < features->cpus_available)
		return true;
	for (uint32_t cpu = 0; cpu < features->cpus_available; cpu++) {
		cursor_u32(in);
		ARRAY_PUSH(&features->socket_of_cpu, cursor_u32(in));
	}
	return true;
}

static bool is_node_number(uint64_t number)
{
	return number <= INT16_MAX;
}

static struct numa_node take_node(struct cursor *in, struct arena *arena)
{
	struct numa_node node = { .node = cursor_u32(in) };
	struct error ignored;

	node.memory_kib = cursor_u64(in);
	cursor_u64(in);
	if (!id_set_parse(&node.cpus, feature_string(in, arena), CPU_LIMIT, &ignored) ||
	    !is_node_number(node.node))
		in->overran = true;
	return node;
}

bool topology_parse_nodes(struct features *features, struct cursor *in, struct error *err)
{
	uint64_t cpus = 0;

	for (uint32_t left = cursor_u32(in); left; left--) {
		struct numa_node node = take_node(in, &features->arena);

		if (in->overran) {
			id_set_fini(&node.cpus);
			break;
		}
		ARRAY_PUSH(&features->nodes, node);
		cpus += node.cpus.ids.count;
		if (!limit_check(features->nodes.count, LIMIT_NODES, "NUMA nodes", err) ||
		    !limit_check(cpus, CPU_LIMIT, "CPUs", err))
			return false;
	}
	return true;
}

static bool is_line_size(uint32_t size)
{
	return size >= LINE_SIZE_MIN && size <= LINE_SIZE_MAX && !(size & (size - 1));
}

static struct cpu_cache take_cache(struct cursor *in, struct arena *arena)
{
	struct cpu_cache cache = { .level = cursor_u32(in) };

	cache.line_size = cursor_u32(in);
	cursor_u32(in);
	cache.ways = cursor_u32(in);
	cache.type = feature_string(in, arena);
	cache.size = feature_string(in, arena);
	cursor_bytes(in, cursor_u32(in));
	return cache;
}

bool topology_parse_caches(struct features *features, struct cursor *in, struct error *err UNUSED)
{
	if (cursor_u32(in) != 1)
		return true;
	for (uint32_t left = cursor_u32(in); left; left--) {
		struct cpu_cache cache = take_cache(in, &features->arena);

		if (in->overran)
			break;
		ARRAY_PUSH(&features->caches, cache);
		if (cache.level == 1 && strcmp(cache.type, "Instruction") != 0 &&
		    is_line_size(cache.line_size))
			features->line_size = MAX(features->line_size, cache.line_size);
	}
	return true;
}

bool topology_parse_line_size(struct features *features, struct cursor *in,
			      struct error *err UNUSED)
{
	uint32_t size = cursor_u32(in);

	if (is_line_size(size))
		features->line_size = size;
	else if (size)
		in->overran = true;
	return true;
}

static void add_block(struct features *features, int32_t node, uint64_t start, uint64_t size)
{
	struct memory_range *last = features->memory.count ? ARRAY_LAST(&features->memory) : NULL;

	if (last && last->node == node && last->end == start)
		last->end += size;
	else
		ARRAY_PUSH(&features->memory, (struct memory_range){ start, start + size, node });
}

static bool take_memory_node(struct features *features, struct cursor *in, uint64_t block_size,
			     struct error *err)
{
	uint64_t node = cursor_u64(in);

	cursor_u64(in);
	uint64_t bits = cursor_u64(in);
	struct cursor words = cursor_take(in, bits / 64 + (bits % 64 != 0), 8);

	if (!is_node_number(node) || bits > UINT64_MAX / block_size)
		in->overran = true;
	for (uint64_t first = 0; words.left && !in->overran; first += 64) {
		for (uint64_t word = cursor_u64(&words); word; word &= word - 1)
			if (first + __builtin_ctzll(word) < bits)
				add_block(features, node,
					  (first + __builtin_ctzll(word)) * block_size, block_size);
		if (!limit_check(features->memory.count, LIMIT_MEMORY_RANGES,
				 "ranges of physical memory", err))
			return false;
	}
	return true;
}

static int compare_ranges(const void *left, const void *right)
{
	const struct memory_range *a = left, *b = right;

	return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->node, b->node);
}

bool topology_parse_memory(struct features *features, struct cursor *in, struct error *err)
{
	uint64_t version = cursor_u64(in), block_size = cursor_u64(in);

	if (version != 1 || !block_size)
		return true;
	for (uint64_t left = cursor_u64(in); left && !in->overran; left--)
		if (!take_memory_node(features, in, block_size, err))
			return false;
	ARRAY_SORT(&features->memory, compare_ranges);
	return true;
}
