// SPDX-License-Identifier: GPL-2.0-only
/* The events and features that each source's machine would record. */
#include <assert.h>

#include "tests/support/scenario_parts.h"
#include "util/perfdata/write/encode_side_band.h"
#include "util/perfdata/write/write_features.h"

#define TRAILER_FIELDS \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)
#define ACCESS_FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC)
#define COUNTER_FIELDS (ACCESS_FIELDS | PERF_SAMPLE_PERIOD | PERF_SAMPLE_WEIGHT_STRUCT)

enum {
	IBS_PMU = 11,
};

struct model {
	const char *arch, *cpuid;
	struct named_pmu pmu;
	uint64_t fields, period;
	unsigned precise_ip;
	struct {
		const char *name;
		uint64_t config;
	} events[2]; /* loads and stores, or one for both; the software sampler has its own */
};

static const struct model models[] = {
	[SCENARIO_PEBS] = {
		.arch = "x86_64", .cpuid = "GenuineIntel,6,85,7", .pmu = { PERF_TYPE_RAW, "cpu" },
		.fields = COUNTER_FIELDS, .period = 1000, .precise_ip = 3,
		.events = { { "cpu/mem-loads,ldlat=30/P", 0x1cd }, { "cpu/mem-stores/P", 0x82d0 } },
	},
	[SCENARIO_SPE] = {
		.arch = "aarch64", .cpuid = "0x00000000413fd0c1",
		.pmu = { SCENARIO_SPE_PMU, "arm_spe_0" },
		.fields = ACCESS_FIELDS | PERF_SAMPLE_WEIGHT, .period = 1024,
		.events = { { "arm_spe_0/ts_enable=1,load_filter=1,store_filter=1/", 0x600000001 } },
	},
	[SCENARIO_IBS] = {
		.arch = "x86_64", .cpuid = "AuthenticAMD,25,17,1", .pmu = { IBS_PMU, "ibs_op" },
		.fields = COUNTER_FIELDS, .period = 1000, .events = { { "ibs_op//", 0 } },
	},
	[SCENARIO_POWER] = {
		.arch = "ppc64le", .cpuid = "78,4610", .pmu = { PERF_TYPE_RAW, "cpu" },
		.fields = COUNTER_FIELDS, .period = 1000,
		.events = { { "cpu/mem-loads/", 0x34340401e0 }, { "cpu/mem-stores/", 0x343c0401e0 } },
	},
	[SCENARIO_SOFT] = {
		.arch = "x86_64", .cpuid = "GenuineIntel,6,85,7",
		.pmu = { PERF_TYPE_SOFTWARE, "software" },
		.fields = PERF_SAMPLE_IP | SOFT_SAMPLE_FIELDS, .period = 250000,
	},
};

static size_t add_event(struct scenario *s, struct perf_event_attr attr, const char *name)
{
	uint64_t id = 1 + s->events.list.count;

	attr.size = sizeof(attr);
	attr.sample_id_all = 1;
	attr.sample_type |= s->more_fields & PERF_SAMPLE_ID;
	attr.sample_type = (attr.sample_type | TRAILER_FIELDS) & ~s->without_fields;
	if (s->spe.per_thread)
		attr.sample_type &= ~(PERF_SAMPLE_TIME | PERF_SAMPLE_CPU);
	return events_add(&s->events, &attr, name, &id, 1);
}

static struct perf_event_attr with_tracking(struct perf_event_attr attr)
{
	attr.mmap = attr.mmap2 = attr.mmap_data = attr.comm = attr.comm_exec = attr.task = 1;
	return attr;
}

static void add_sampling_event(struct scenario *s, const char *name, uint64_t config)
{
	const struct model *model = &models[s->source];
	bool tracks = !s->events.list.count && s->source != SCENARIO_SPE;
	struct perf_event_attr attr = { .type = model->pmu.type,
					.config = config,
					.sample_period = model->period,
					.sample_type = model->fields | s->more_fields,
					.precise_ip = model->precise_ip };

	add_event(s, tracks ? with_tracking(attr) : attr, name);
}

void scenario_add_source_events(struct scenario *s)
{
	const struct model *model = &models[s->source];
	struct perf_event_attr dummy = { .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_DUMMY,
					 .sample_period = 1,
					 .sample_type = PERF_SAMPLE_IP,
					 .context_switch = s->spe.no_context };

	if (s->events.list.count)
		return;
	s->cpus = s->cpus ? s->cpus : 4;
	s->cpuid = s->cpuid ? s->cpuid : model->cpuid;
	for (size_t i = 0; i < COUNT_OF(model->events) && model->events[i].name; i++)
		add_sampling_event(s, model->events[i].name, model->events[i].config);
	for (int role = 0; s->source == SCENARIO_SOFT && role < ROLE_COUNT; role++)
		add_sampling_event(s, soft_event_name(role), PERF_COUNT_SW_TASK_CLOCK);
	if (s->source == SCENARIO_SPE)
		add_event(s, with_tracking(dummy), "dummy:u");
}

size_t scenario_add_event(struct scenario *s, struct perf_event_attr attr, const char *name)
{
	assert(!s->writer);
	scenario_add_source_events(s);
	return add_event(s, attr, name);
}

size_t scenario_access_event(const struct scenario *s, bool store, enum sample_role role)
{
	if (s->source == SCENARIO_SOFT)
		return role;
	return store && models[s->source].events[1].name;
}

const struct event *scenario_tracking_event(const struct scenario *s)
{
	return &s->events.list.items[s->source == SCENARIO_SPE];
}

static char *node_list(const struct scenario *s)
{
	if (s->nodes)
		return xstrdup(s->nodes);
	if (s->cpus == 1)
		return xstrdup("0:0");
	return xasprintf("0:0-%u 1:%u-%u", s->cpus / 2 - 1, s->cpus / 2, s->cpus - 1);
}

static void set_nodes(struct scenario *s)
{
	SCOPED_FREE char *list = node_list(s);
	struct features features = { 0 };
	struct error err;

	for (char *rest, *word = strtok_r(list, " ", &rest); word;
	     word = strtok_r(NULL, " ", &rest)) {
		struct numa_node node = { .node = strtol(word, &word, 10) };

		scenario_insist(id_set_parse(&node.cpus, word + 1, CPU_LIMIT, &err), &err);
		ARRAY_PUSH(&features.nodes, node);
	}
	writer_set_features(s->writer, &features);
	ARRAY_FOR_EACH(node, &features.nodes)
		id_set_fini(&node->cpus);
	ARRAY_FREE(&features.nodes);
}

static void add_spe_info_version_2(struct scenario *s)
{
	SCOPED(buffer) words = { 0 };
	const uint64_t header[] = { 2, 4, SCENARIO_SPE_PMU, s->cpus };

	buffer_add(&words, header, sizeof(header));
	for (unsigned cpu = 0; cpu < s->cpus; cpu++) {
		uint64_t midr = s->spe.midrs ? s->spe.midrs[cpu] : strtoull(s->cpuid, NULL, 16);
		const uint64_t block[] = { 0x1010101010101010, cpu,  4, midr,
					   SCENARIO_SPE_PMU,   1024, 0 };

		buffer_add(&words, block, sizeof(block));
	}
	encode_auxtrace_info(&s->pending, AUX_KIND_SPE, (const void *)words.bytes,
			     words.size / sizeof(uint64_t));
}

static void add_spe_records(struct scenario *s)
{
	const struct perf_event_mmap_page clock = { .time_mult = 1, .cap_user_time_zero = 1 };
	const uint64_t version_1[] = { SCENARIO_SPE_PMU, !s->spe.per_thread };

	if (!s->spe.no_time_conv)
		encode_time_conv(&s->pending, &clock);
	if (s->spe.version == 2)
		add_spe_info_version_2(s);
	else
		encode_auxtrace_info(&s->pending, AUX_KIND_SPE, version_1, 2);
}

void scenario_describe_machine(struct scenario *s)
{
	struct named_pmu pmu = models[s->source].pmu;
	struct features features = {
		.hostname = "simulated",
		.os_release = "6.1.0",
		.arch = models[s->source].arch,
		.cpuid = s->cpuid,
		.cpus_available = s->cpus,
		.cpus_online = s->cpus,
		.line_size = s->line_size,
		.pmus = { &pmu, 1 },
	};

	writer_set_features(s->writer, &features);
	set_nodes(s);
	if (s->source == SCENARIO_SPE)
		add_spe_records(s);
}
