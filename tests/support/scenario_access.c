// SPDX-License-Identifier: GPL-2.0-only
/* A scenario's loads and stores, as each source would report them. */
#include "tests/support/scenario_parts.h"
#include "tests/support/spe_encoder.h"
#include "util/perfdata/write/encode.h"

enum {
	STEP_NS = 1000,
	SPE_RECORD_BYTES = 64,
	SPE_ATOMIC = 0x06,
};

#define HIT(level, number) \
	(PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, level) | PERF_MEM_S(LVLNUM, number))
#define SNOOP(result) PERF_MEM_S(SNOOP, result)
#define REMOTE(hops) (PERF_MEM_S(REMOTE, REMOTE) | PERF_MEM_S(HOPS, hops))
#define NO_LEVEL (PERF_MEM_S(LVL, NA) | PERF_MEM_S(LVLNUM, NA) | SNOOP(NA))
#define TLB_HIT (PERF_MEM_S(TLB, HIT) | PERF_MEM_S(TLB, L1))

static const uint64_t levels[][FROM_UNKNOWN] = {
	/* The remote HITM lacks the remote bit, with which perf would count it twice. */
	[SCENARIO_PEBS] = { HIT(L1, L1) | SNOOP(NONE), HIT(L2, L2) | SNOOP(NONE),
			    HIT(L3, L3) | SNOOP(NONE), HIT(LOC_RAM, RAM) | SNOOP(MISS),
			    HIT(L3, L3) | SNOOP(HITM),
			    PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, REM_CCE1) | SNOOP(HITM) },
	[SCENARIO_IBS] = { HIT(L1, L1) | SNOOP(NA), HIT(L2, L2) | SNOOP(NA),
			   HIT(L3, L3) | SNOOP(NA), HIT(LOC_RAM, RAM) | SNOOP(NA),
			   HIT(L3, L3) | SNOOP(HITM),
			   HIT(REM_CCE2, ANY_CACHE) | REMOTE(1) | SNOOP(HITM) },
	[SCENARIO_POWER] = { HIT(L1, L1) | SNOOP(HIT), HIT(L2, L2) | SNOOP(HIT),
			     HIT(L3, L3) | SNOOP(HIT), HIT(LOC_RAM, RAM) | SNOOP(HIT),
			     HIT(L3, L3) | REMOTE(0) | SNOOP(HITM),
			     HIT(REM_CCE1, ANY_CACHE) | REMOTE(2) | SNOOP(HITM) },
};

/* Neoverse's data sources, and the events that go with them. */
static const struct {
	uint16_t source, events;
} spe_origins[] = {
	[FROM_L1] = { 0x0, 0x016 },	 [FROM_L2] = { 0x8, 0x01e },
	[FROM_L3] = { 0xb, 0x11e },	 [FROM_DRAM] = { 0xe, 0x31e },
	[FROM_PEER] = { 0x9, 0x11e },	 [FROM_REMOTE_PEER] = { 0xd, 0x71e },
	[FROM_UNKNOWN] = { 0x0, 0x002 },
};

/* A store says only whether it hit the first level. */
static uint64_t level_of(const struct scenario *s, const struct scenario_access *access, bool store)
{
	if (s->source == SCENARIO_SOFT || access->from == FROM_UNKNOWN)
		return NO_LEVEL | PERF_MEM_S(TLB, NA);
	if (store && access->from != FROM_L1)
		return PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVLNUM, L1) |
		       SNOOP(NA) | TLB_HIT;
	return levels[s->source][access->from] | TLB_HIT;
}

static uint64_t data_src_of(const struct scenario *s, const struct scenario_access *access,
			    bool store)
{
	if (access->data_src)
		return access->data_src;
	return (store ? PERF_MEM_S(OP, STORE) : PERF_MEM_S(OP, LOAD)) |
	       (access->locked ? PERF_MEM_S(LOCK, LOCKED) : 0) | level_of(s, access, store);
}

static bool in_kernel(uint64_t ip)
{
	return ip >> 63;
}

static void add_frame(struct buffer *chain, uint64_t ip, bool starts_context)
{
	if (starts_context)
		buffer_add_u64(chain, in_kernel(ip) ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER);
	buffer_add_u64(chain, ip);
}

static void add_chain(struct buffer *chain, uint64_t ip, const uint64_t *callers)
{
	add_frame(chain, ip, true);
	for (; callers && *callers; ip = *callers++)
		add_frame(chain, *callers, in_kernel(*callers) != in_kernel(ip));
}

void scenario_add_sample(struct scenario *s, size_t event, struct sample_record sample)
{
	struct buffer *out = scenario_output(s);
	const struct event *source = &s->events.list.items[event];
	uint16_t misc = in_kernel(sample.ip) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;

	sample.id = source->ids.items[0];
	encode_sample(out, &source->attr,
		      misc | (source->attr.precise_ip ? PERF_RECORD_MISC_EXACT_IP : 0), &sample);
}

static void add_sample(struct scenario *s, const struct scenario_access *access,
		       const struct record_trailer *who, bool store)
{
	SCOPED(buffer) chain = { 0 };
	SCOPED(buffer) raw = { 0 };
	size_t event = scenario_access_event(s, store, access->role);
	const struct perf_event_attr *attr = &s->events.list.items[event].attr;
	uint64_t usual_period = access->role == ROLE_MEASURED ? attr->sample_period : 0;

	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		add_chain(&chain, access->ip, access->callers);
	if (s->source == SCENARIO_SOFT)
		soft_access_encode(&raw,
				   &(struct soft_access){ access->role, access->size,
							  access->presumed ? access->addr : 0 });
	struct sample_record sample = {
		.ip = access->ip,
		.time_ns = who->time_ns,
		.addr = access->presumed ? 0 : access->addr,
		.period = access->period ? access->period : usual_period,
		.pid = who->pid,
		.tid = who->tid,
		.cpu = who->cpu,
		.callchain = cursor_of(chain.bytes, chain.size, false),
		.raw = cursor_of(raw.bytes, raw.size, false),
		.weight = access->weight,
		.weight2 = access->weight2,
		.weight3 = access->weight3,
		.data_src = data_src_of(s, access, store),
		.phys_addr = access->phys_addr,
		.data_page_size = access->page_size,
	};

	scenario_add_sample(s, event, sample);
}

static void add_spe_record(struct scenario *s, const struct scenario_access *access,
			   const struct record_trailer *who, bool store)
{
	bool timed = !s->spe.per_thread;

	spe_put_record(scenario_stream_output(s, who->cpu, who->tid),
		       .kind = store ? SPE_PUT_STORE : SPE_PUT_LOAD,
		       .subclass = access->locked ? SPE_ATOMIC : 0, .ip = access->ip,
		       .addr = access->addr, .phys_addr = access->phys_addr,
		       .context = timed && !s->spe.no_context ? who->tid : 0,
		       .events = spe_origins[access->from].events, .latency = access->weight,
		       .issue_latency = access->weight2, .translation_latency = access->weight3,
		       .has_source = !store && access->from != FROM_UNKNOWN,
		       .source = spe_origins[access->from].source,
		       .ticks = timed ? who->time_ns : 0, .size = SPE_RECORD_BYTES);
}

static void add_accesses(struct scenario *s, struct scenario_access *access, bool store)
{
	uint64_t time_ns = access->time_ns ? access->time_ns : s->now_ns + STEP_NS;

	access->ip = access->ip ? access->ip : SCENARIO_CODE;
	for (unsigned i = 0; i < MAX(access->count, 1); i++, time_ns += STEP_NS) {
		struct record_trailer who =
			scenario_who(s, time_ns, access->pid, access->tid, access->cpu);

		(s->source == SCENARIO_SPE ? add_spe_record : add_sample)(s, access, &who, store);
	}
}

void scenario_add_load(struct scenario *s, struct scenario_access access)
{
	add_accesses(s, &access, false);
}

void scenario_add_store(struct scenario *s, struct scenario_access access)
{
	add_accesses(s, &access, true);
}
