// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/feature_parsers.h"

#include "util/perfdata/limits.h"
#include "util/perfdata/record.h"

enum {
	LINE_SIZE_MIN = 16,
	LINE_SIZE_MAX = 256,
	BUILD_ID_FIELD_SIZE = 24,
	MISC_BUILD_ID_HAS_SIZE = 1 << 15,
};

static const char *copy_text(struct cursor text, struct arena *arena)
{
	return text.left ? arena_strndup(arena, (const char *)text.next, text.left) : "";
}

static const char *feature_string(struct cursor *in, struct arena *arena)
{
	return copy_text(cursor_take(in, cursor_u32(in), 1), arena);
}

#define STRING_PARSER(member)                                                    \
	static bool parse_##member(struct features *features, struct cursor *in, \
				   struct error *err UNUSED)                     \
	{                                                                        \
		const char *text = feature_string(in, &features->arena);         \
                                                                                 \
		features->member = *text ? text : NULL;                          \
		return true;                                                     \
	}

STRING_PARSER(hostname)
STRING_PARSER(os_release)
STRING_PARSER(version)
STRING_PARSER(arch)
STRING_PARSER(cpu_name)
STRING_PARSER(cpuid)

static void add_build_id(struct features *features, struct record *record)
{
	uint16_t mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct named_build_id named = {
		.kernel = mode == PERF_RECORD_MISC_KERNEL || mode == PERF_RECORD_MISC_GUEST_KERNEL,
	};

	cursor_u32(&record->body);
	const uint8_t *field = cursor_bytes(&record->body, BUILD_ID_FIELD_SIZE);

	if (!field)
		return;
	named.id.size = BUILD_ID_MAX;
	if (record->misc & MISC_BUILD_ID_HAS_SIZE)
		named.id.size = MIN(field[BUILD_ID_MAX], BUILD_ID_MAX);
	memcpy(named.id.bytes, field, named.id.size);
	named.path = copy_text(record->body, &features->arena);
	ARRAY_PUSH(&features->build_ids, named);
}

static bool parse_build_ids(struct features *features, struct cursor *in, struct error *err UNUSED)
{
	struct record record;

	while (record_next(in, &record))
		add_build_id(features, &record);
	in->overran = in->left;
	return true;
}

/* hiperf writes one string, where perf writes a list of them. */
static bool is_one_string(struct cursor in)
{
	uint32_t size = cursor_u32(&in);

	return size && size == in.left && strnlen((const char *)in.next, size) == size - 1;
}

static void split_command_line(struct features *features, struct cursor *in)
{
	char *rest = arena_strdup(&features->arena, feature_string(in, &features->arena));

	for (const char *word; (word = strsep(&rest, " "));)
		if (*word)
			ARRAY_PUSH(&features->command_line, word);
}

static bool parse_command_line(struct features *features, struct cursor *in,
			       struct error *err UNUSED)
{
	if (is_one_string(*in)) {
		split_command_line(features, in);
		return true;
	}
	for (uint32_t left = cursor_u32(in); left && !in->overran; left--) {
		const char *word = feature_string(in, &features->arena);

		if (!in->overran)
			ARRAY_PUSH(&features->command_line, word);
	}
	return true;
}

static bool parse_pmus(struct features *features, struct cursor *in, struct error *err UNUSED)
{
	for (uint32_t left = cursor_u32(in); left && !in->overran; left--) {
		struct named_pmu pmu = { .type = cursor_u32(in) };

		pmu.name = feature_string(in, &features->arena);
		if (!in->overran)
			ARRAY_PUSH(&features->pmus, pmu);
	}
	return true;
}

static bool parse_cpu_count(struct features *features, struct cursor *in, struct error *err)
{
	features->cpus_available = cursor_u32(in);
	features->cpus_online = cursor_u32(in);
	return limit_check(MAX(features->cpus_available, features->cpus_online), CPU_LIMIT, "CPUs",
			   err);
}

static bool parse_total_memory(struct features *features, struct cursor *in,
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
static bool parse_cpus(struct features *features, struct cursor *in, struct error *err UNUSED)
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

static bool parse_nodes(struct features *features, struct cursor *in, struct error *err)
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

static bool parse_caches(struct features *features, struct cursor *in, struct error *err UNUSED)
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

static bool parse_line_size(struct features *features, struct cursor *in, struct error *err UNUSED)
{
	uint32_t size = cursor_u32(in);

	if (is_line_size(size))
		features->line_size = size;
	else if (size)
		in->overran = true;
	return true;
}

static void add_memory_block(struct features *features, int32_t node, uint64_t start, uint64_t size)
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
				add_memory_block(features, node,
						 (first + __builtin_ctzll(word)) * block_size,
						 block_size);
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

static bool parse_memory(struct features *features, struct cursor *in, struct error *err)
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

const struct feature_parser feature_parsers[] = {
	{ FEATURE_BUILD_ID, "build ids", parse_build_ids },
	{ FEATURE_HOSTNAME, "host name", parse_hostname },
	{ FEATURE_OS_RELEASE, "kernel release", parse_os_release },
	{ FEATURE_VERSION, "recorder version", parse_version },
	{ FEATURE_ARCH, "architecture", parse_arch },
	{ FEATURE_CPU_COUNT, "CPU count", parse_cpu_count },
	{ FEATURE_CPU_NAME, "CPU name", parse_cpu_name },
	{ FEATURE_CPUID, "CPU id", parse_cpuid },
	{ FEATURE_TOTAL_MEMORY, "memory size", parse_total_memory },
	{ FEATURE_COMMAND_LINE, "command line", parse_command_line },
	{ FEATURE_CPU_TOPOLOGY, "CPU topology", parse_cpus },
	{ FEATURE_NUMA_TOPOLOGY, "NUMA nodes", parse_nodes },
	{ FEATURE_PMU_MAPPINGS, "PMU names", parse_pmus },
	{ FEATURE_CACHES, "caches", parse_caches },
	{ FEATURE_MEMORY_TOPOLOGY, "memory nodes", parse_memory },
	{ FEATURE_LINE_SIZE, "cache line size", parse_line_size },
	{ 0 },
};

void features_fini(struct features *features)
{
	ARRAY_FOR_EACH(node, &features->nodes)
		id_set_fini(&node->cpus);
	ARRAY_FREE(&features->command_line);
	ARRAY_FREE(&features->build_ids);
	ARRAY_FREE(&features->nodes);
	ARRAY_FREE(&features->socket_of_cpu);
	ARRAY_FREE(&features->caches);
	ARRAY_FREE(&features->memory);
	ARRAY_FREE(&features->pmus);
	ARRAY_FREE(&features->extensions);
	arena_fini(&features->arena);
}
