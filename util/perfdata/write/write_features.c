// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/write/write_features.h"

#include "util/base/scoped.h"
#include "util/perfdata/write/encode.h"

enum {
	MISC_BUILD_ID_HAS_SIZE = 1 << 15,
	HOST_MACHINE = -1,
};

static void set_text(struct writer *writer, enum feature feature, const char *text)
{
	SCOPED(buffer) body = { 0 };

	if (!text)
		return;
	encode_string(&body, text);
	writer_set_feature(writer, feature, &body);
}

static void add_cpu_counts(struct buffer *out, const struct features *features)
{
	if (!features->cpus_available)
		return;
	buffer_add_u32(out, features->cpus_available);
	buffer_add_u32(out, features->cpus_online);
}

static void add_line_size(struct buffer *out, const struct features *features)
{
	if (features->line_size)
		buffer_add_u32(out, features->line_size);
}

static void add_count(struct buffer *out, size_t count)
{
	if (count)
		buffer_add_u32(out, count);
}

static void add_command_line(struct buffer *out, const struct features *features)
{
	add_count(out, features->command_line.count);
	ARRAY_FOR_EACH(word, &features->command_line)
		encode_string(out, *word);
}

static void add_build_ids(struct buffer *out, const struct features *features)
{
	ARRAY_FOR_EACH(named, &features->build_ids) {
		uint16_t mode = named->kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
		size_t begin = encode_begin(out, 0, mode | MISC_BUILD_ID_HAS_SIZE);

		buffer_add_u32(out, HOST_MACHINE);
		buffer_add(out, named->id.bytes, BUILD_ID_MAX);
		buffer_add_u8(out, named->id.size);
		buffer_add_zeros(out, 3);
		buffer_add(out, named->path, strlen(named->path) + 1);
		encode_end(out, begin, NULL, NULL);
	}
}

static void add_nodes(struct buffer *out, const struct features *features)
{
	add_count(out, features->nodes.count);
	ARRAY_FOR_EACH(node, &features->nodes) {
		SCOPED(buffer) cpus = { 0 };

		id_list_format(&cpus, node->cpus.ids.items, node->cpus.ids.count);
		buffer_add_u32(out, node->node);
		buffer_add_zeros(out, 2 * sizeof(uint64_t)); /* its total and free memory */
		encode_string(out, buffer_text(&cpus));
	}
}

static void add_pmus(struct buffer *out, const struct features *features)
{
	add_count(out, features->pmus.count);
	ARRAY_FOR_EACH(pmu, &features->pmus) {
		buffer_add_u32(out, pmu->type);
		encode_string(out, pmu->name);
	}
}

static const struct {
	enum feature feature;
	void (*add)(struct buffer *out, const struct features *features);
} encoders[] = {
	{ FEATURE_CPU_COUNT, add_cpu_counts },	    { FEATURE_LINE_SIZE, add_line_size },
	{ FEATURE_COMMAND_LINE, add_command_line }, { FEATURE_BUILD_ID, add_build_ids },
	{ FEATURE_NUMA_TOPOLOGY, add_nodes },	    { FEATURE_PMU_MAPPINGS, add_pmus },
};

void writer_set_features(struct writer *writer, const struct features *features)
{
	set_text(writer, FEATURE_HOSTNAME, features->hostname);
	set_text(writer, FEATURE_OS_RELEASE, features->os_release);
	set_text(writer, FEATURE_VERSION, features->version);
	set_text(writer, FEATURE_ARCH, features->arch);
	set_text(writer, FEATURE_CPU_NAME, features->cpu_name);
	set_text(writer, FEATURE_CPUID, features->cpuid);
	for (size_t i = 0; i < COUNT_OF(encoders); i++) {
		SCOPED(buffer) body = { 0 };

		encoders[i].add(&body, features);
		if (body.size)
			writer_set_feature(writer, encoders[i].feature, &body);
	}
}
