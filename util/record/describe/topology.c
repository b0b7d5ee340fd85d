// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/describe/topology.h"

#include "util/base/scoped.h"
#include "util/perfdata/read/feature_parsers.h"
#include "util/perfdata/write/encode.h"
#include "util/perfdata/write/write_features.h"
#include "util/record/sysfs.h"

#define CPU "devices/system/cpu/cpu%d"
#define NODES "devices/system/node"

enum {
	CACHES_VERSION = 1,
	MEMORY_VERSION = 1,
};

/* A count that comes before the items it counts. */
static size_t begin_count(struct buffer *out)
{
	buffer_add_u32(out, 0);
	return out->size - sizeof(uint32_t);
}

static void increase_count(struct buffer *out, size_t at)
{
	uint32_t count = load_u32(out->bytes + at) + 1;

	memcpy(out->bytes + at, &count, sizeof(count));
}

/* Every member of a group of CPUs lists it; the first speaks for all. */
static bool speaks_for(const char *list, int32_t cpu)
{
	return list && strtol(list, NULL, 10) == cpu;
}

static void add_sibling_lists(struct buffer *out, const struct host *host, const char *file)
{
	size_t count = begin_count(out);

	ARRAY_FOR_EACH(cpu, &host->online_cpus.ids) {
		SCOPED_FREE char *list = sysfs_text(CPU "/topology/%s", *cpu, file);

		if (!speaks_for(list, *cpu))
			continue;
		encode_string(out, list);
		increase_count(out, count);
	}
}

static void describe_cpus(struct writer *writer, const struct host *host, int32_t cpu_count)
{
	SCOPED(buffer) body = { 0 };

	add_sibling_lists(&body, host, "core_siblings_list");
	add_sibling_lists(&body, host, "thread_siblings_list");
	for (int32_t cpu = 0; cpu < cpu_count; cpu++) {
		buffer_add_u32(&body, sysfs_number(-1, CPU "/topology/core_id", cpu));
		buffer_add_u32(&body, sysfs_number(-1, CPU "/topology/physical_package_id", cpu));
	}
	add_sibling_lists(&body, host, "die_cpus_list");
	for (int32_t cpu = 0; cpu < cpu_count; cpu++)
		buffer_add_u32(&body, sysfs_number(-1, CPU "/topology/die_id", cpu));
	writer_set_feature(writer, FEATURE_CPU_TOPOLOGY, &body);
}

static void add_cache(struct buffer *out, const char *directory, uint32_t *line_size)
{
	static const char *const numbers[] = { "level", "coherency_line_size", "number_of_sets",
					       "ways_of_associativity" };
	static const char *const texts[] = { "type", "size", "shared_cpu_list" };
	SCOPED_FREE char *type = sysfs_text("%s/type", directory);
	uint32_t values[COUNT_OF(numbers)];

	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		values[i] = sysfs_number(0, "%s/%s", directory, numbers[i]);
	buffer_add(out, values, sizeof(values));
	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		SCOPED_FREE char *text = sysfs_text("%s/%s", directory, texts[i]);

		encode_string(out, text ? text : "");
	}
	if (values[0] == 1 && type && strcmp(type, "Instruction") != 0)
		*line_size = MAX(*line_size, values[1]);
}

/* Returns the line size, or 0. */
static uint32_t describe_caches(struct writer *writer, const struct host *host)
{
	SCOPED(buffer) body = { 0 };
	uint32_t line_size = 0;

	buffer_add_u32(&body, CACHES_VERSION);
	size_t count = begin_count(&body);

	ARRAY_FOR_EACH(cpu, &host->online_cpus.ids) {
		for (int index = 0;; index++) {
			SCOPED_FREE char *directory = xasprintf(CPU "/cache/index%d", *cpu, index);
			SCOPED_FREE char *sharers = sysfs_text("%s/shared_cpu_list", directory);

			if (!sharers)
				break;
			if (!speaks_for(sharers, *cpu))
				continue;
			add_cache(&body, directory, &line_size);
			increase_count(&body, count);
		}
	}
	if (load_u32(body.bytes + count))
		writer_set_feature(writer, FEATURE_CACHES, &body);
	return line_size;
}

/* A kernel without NUMA has no nodes to list, but perf c2c insists on one. */
static void find_nodes(struct features *features, const struct host *host)
{
	SCOPED_FREE char *path = sysfs_path(NODES);
	SCOPED(id_set) numbers = { 0 };
	struct error ignored;

	directory_numbers(&numbers, path, "node");
	ARRAY_FOR_EACH(number, &numbers.ids) {
		SCOPED_FREE char *list = sysfs_text(NODES "/node%d/cpulist", *number);
		struct numa_node node = { .node = *number };

		id_set_parse(&node.cpus, list ? list : "", CPU_LIMIT, &ignored);
		ARRAY_PUSH(&features->nodes, node);
	}
	if (features->nodes.count)
		return;
	ARRAY_PUSH(&features->nodes, (struct numa_node){ 0 });
	ARRAY_FOR_EACH(cpu, &host->online_cpus.ids)
		id_set_add(&features->nodes.items->cpus, *cpu);
}

/* A bitmap of the node's blocks of physical memory, after its number and the bit count twice. */
static void add_memory_node(struct buffer *out, int32_t node)
{
	SCOPED_FREE char *path = sysfs_path(NODES "/node%d", node);
	SCOPED(id_set) blocks = { 0 };

	directory_numbers(&blocks, path, "memory");
	uint64_t bits = blocks.ids.count ? *ARRAY_LAST(&blocks.ids) + 1 : 1;
	size_t word_count = (bits + 63) / 64;
	SCOPED_FREE uint64_t *words = xcalloc(word_count, sizeof(*words));

	ARRAY_FOR_EACH(block, &blocks.ids)
		words[*block / 64] |= UINT64_C(1) << *block % 64;
	buffer_add_u64(out, node);
	buffer_add_u64(out, bits);
	buffer_add_u64(out, bits);
	buffer_add(out, words, word_count * sizeof(*words));
}

static void describe_memory(struct writer *writer, const struct features *features)
{
	SCOPED_FREE char *block_size = sysfs_text("devices/system/memory/block_size_bytes");
	SCOPED(buffer) body = { 0 };

	if (!block_size)
		return;
	buffer_add_u64(&body, MEMORY_VERSION);
	buffer_add_u64(&body, strtoull(block_size, NULL, 16));
	buffer_add_u64(&body, features->nodes.count);
	ARRAY_FOR_EACH(node, &features->nodes)
		add_memory_node(&body, node->node);
	writer_set_feature(writer, FEATURE_MEMORY_TOPOLOGY, &body);
}

static int32_t count_present_cpus(const struct host *host)
{
	SCOPED_FREE char *list = sysfs_text("devices/system/cpu/present");
	SCOPED(id_set) present = { 0 };
	struct error ignored;

	id_set_parse(&present, list ? list : "", CPU_LIMIT, &ignored);
	id_set_add(&present, *ARRAY_LAST(&host->online_cpus.ids));
	return *ARRAY_LAST(&present.ids) + 1;
}

/* In a pipe, perf must have the CPU count before the topology. */
void topology_describe(struct writer *writer, const struct host *host)
{
	SCOPED(features) features = { .cpus_available = count_present_cpus(host),
				      .cpus_online = host->online_cpus.ids.count,
				      .line_size = describe_caches(writer, host) };

	if (!features.line_size)
		features.line_size = MAX(sysconf(_SC_LEVEL1_DCACHE_LINESIZE), 0);
	find_nodes(&features, host);
	writer_set_features(writer, &features);
	describe_cpus(writer, host, features.cpus_available);
	describe_memory(writer, &features);
}
