// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/feature_parsers.h"

#include "util/perfdata/read/topology.h"
#include "util/perfdata/record.h"

enum {
	BUILD_ID_FIELD_SIZE = 24,
	MISC_BUILD_ID_HAS_SIZE = 1 << 15,
};

static const char *copy_text(struct cursor text, struct arena *arena)
{
	return text.left ? arena_strndup(arena, (const char *)text.next, text.left) : "";
}

const char *feature_string(struct cursor *in, struct arena *arena)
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

static bool parse_command_line(struct features *features, struct cursor *in,
			       struct error *err UNUSED)
{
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

const struct feature_parser feature_parsers[] = {
	{ FEATURE_BUILD_ID, "build ids", parse_build_ids },
	{ FEATURE_HOSTNAME, "host name", parse_hostname },
	{ FEATURE_OS_RELEASE, "kernel release", parse_os_release },
	{ FEATURE_VERSION, "recorder version", parse_version },
	{ FEATURE_ARCH, "architecture", parse_arch },
	{ FEATURE_CPU_COUNT, "CPU count", topology_parse_cpu_count },
	{ FEATURE_CPU_NAME, "CPU name", parse_cpu_name },
	{ FEATURE_CPUID, "CPU id", parse_cpuid },
	{ FEATURE_TOTAL_MEMORY, "memory size", topology_parse_total_memory },
	{ FEATURE_COMMAND_LINE, "command line", parse_command_line },
	{ FEATURE_CPU_TOPOLOGY, "CPU topology", topology_parse_cpus },
	{ FEATURE_NUMA_TOPOLOGY, "NUMA nodes", topology_parse_nodes },
	{ FEATURE_PMU_MAPPINGS, "PMU names", parse_pmus },
	{ FEATURE_CACHES, "caches", topology_parse_caches },
	{ FEATURE_MEMORY_TOPOLOGY, "memory nodes", topology_parse_memory },
	{ FEATURE_LINE_SIZE, "cache line size", topology_parse_line_size },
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
	arena_fini(&features->arena);
}
