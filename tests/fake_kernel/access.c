// SPDX-License-Identifier: GPL-2.0-only
/* One sampled operation, as each driver reports it, after the filters that its event asks for. */
#include "tests/fake_kernel/kernel.h"
#include "tests/support/spe_encoder.h"
#include "util/base/scoped.h"
#include "util/perfdata/write/encode.h"

enum {
	STRANGER_PID = 1,
	PHYSICAL_OFFSET = 0x10000000,
	NMI_NS = 1500,
	SPE_RECORD_BYTES = 56, /* not a power of two, so that the end of the area needs padding */
	SPE_TIMESTAMPS = 1 << 0,
	SPE_PHYSICAL = 1 << 1,
	SPE_FILTER_SHIFT = 33,
	SPE_RETIRED = 1 << 1,
	SPE_L1_AND_TLB_ACCESS = 0x14,
	SMALL_CORE_STORES = 0x6d0,
	IBS_CAPABILITIES = 0xbff,
	IBS_LOAD = 1,
	IBS_STORE = 2,
	RECORDER_SAMPLES = 100,
	MAX_CPUS = 1024,
};

struct access {
	const struct step *step;
	int32_t pid, tid;
	uint64_t ip, addr, data_src, latency;
	bool load, store, in_kernel;
};

uint64_t ticks_of(uint64_t time_ns)
{
	return (time_ns - CLOCK_ZERO_NS) / CLOCK_NS_PER_TICK;
}

static uint64_t physical(const struct access *access)
{
	return PHYSICAL_OFFSET + (access->addr & 0xfffffff);
}

/* What each driver makes of the truth. */
static void distort(const struct fake_event *event, struct sample_record *sample)
{
	if (event->driver == DRIVER_POWER && !sample->addr)
		sample->addr = UINT64_MAX;
	if (event->driver == DRIVER_INTEL && event->attr.config == SMALL_CORE_STORES &&
	    kernel_is_older_than(613))
		sample->data_src ^= PERF_MEM_OP_STORE | PERF_MEM_OP_LOAD;
	if (event->driver == DRIVER_IBS && sample->data_src & PERF_MEM_OP_LOAD)
		sample->data_src &= ~PERF_MEM_OP_STORE;
	if (event->driver == DRIVER_IBS && kernel_is_older_than(601)) {
		sample->addr = sample->phys_addr = sample->weight = 0;
		sample->data_src = PERF_MEM_OP_NA;
	}
}

static void put_sample(struct fake_event *event, const struct access *access, struct cursor raw)
{
	const uint64_t chain[] = { PERF_CONTEXT_USER, access->ip };
	SCOPED(buffer) record = { 0 };
	struct sample_record sample = {
		.id = event->id,
		.ip = access->ip,
		.time_ns = kernel.now_ns,
		.addr = access->addr,
		.period = 1000,
		.pid = access->pid,
		.tid = access->tid,
		.cpu = event->cpu,
		.callchain = cursor_of(chain, sizeof(chain), false),
		.raw = raw,
		.weight = access->latency,
		.data_src = access->data_src,
		.phys_addr = physical(access),
		.data_page_size = 4096,
	};

	distort(event, &sample);
	encode_sample(&record, &event->attr,
		      access->in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER, &sample);
	ring_put(event, &record);
}

static void put_ibs_sample(struct fake_event *event, const struct access *access)
{
	const uint64_t registers[7] = { [1] = access->ip,
					[4] = (access->load ? IBS_LOAD : 0) |
					      (access->store ? IBS_STORE : 0),
					[5] = access->addr };
	SCOPED(buffer) raw = { 0 };

	buffer_add_u32(&raw, IBS_CAPABILITIES);
	buffer_add(&raw, registers, sizeof(registers));
	put_sample(event, access, cursor_of(raw.bytes, raw.size, false));
}

static void put_spe_record(struct fake_event *event, const struct access *access)
{
	const struct perf_event_attr *attr = &event->attr;
	uint64_t host_tid = access->tid + step_number(kernel.settings, "host_tid_offset");
	uint64_t wanted = attr->config >> SPE_FILTER_SHIFT & 3;
	SCOPED(buffer) record = { 0 };

	if ((wanted && !(wanted & (access->load | access->store << 1))) ||
	    access->latency < attr->config2)
		return;
	spe_put_record(&record,
		       .kind = access->load  ? SPE_PUT_LOAD :
			       access->store ? SPE_PUT_STORE :
					       SPE_PUT_OTHER,
		       .ip = access->ip, .addr = access->addr,
		       .phys_addr = attr->config & SPE_PHYSICAL ? physical(access) : 0,
		       .context = step_number(kernel.settings, "privileged") ? host_tid : 0,
		       .events = SPE_L1_AND_TLB_ACCESS |
				 (step_number(access->step, "wrong_path") ? 0 : SPE_RETIRED),
		       .latency = access->latency, .has_source = access->load,
		       .source = step_number(access->step, "spe_source"),
		       .ticks = attr->config & SPE_TIMESTAMPS ? ticks_of(kernel.now_ns) : 0,
		       .size = SPE_RECORD_BYTES);
	ring_put_trace(event, record.bytes, record.size, record.size);
}

static void put_pebs_block(struct buffer *out, uint8_t type, const uint64_t *items, size_t count)
{
	buffer_add(out, (const uint8_t[]){ 0x02, 0x63, type }, 3);
	for (size_t i = 0; i < count; i++) {
		buffer_add_u8(out, i << 3 | 0x04);
		buffer_add_u64(out, items[i]);
	}
}

/* Each sample starts with a synchronisation point, and its counter is its event's kind. */
static void put_pebs_in_trace(struct fake_event *event, const struct access *access)
{
	uint64_t ticks = ticks_of(kernel.now_ns), counter = access->store;
	SCOPED(buffer) packets = { 0 };

	event_put_words(event, PERF_RECORD_AUX_OUTPUT_HW_ID, &counter, 1);
	for (int i = 0; i < 8; i++)
		buffer_add(&packets, "\x02\x82", 2);
	buffer_add_u64(&packets, ticks << 8 | 0x19);
	buffer_add(&packets, "\x02\x23", 2);
	put_pebs_block(&packets, 4, (const uint64_t[]){ access->ip, 1 << counter, ticks }, 3);
	put_pebs_block(&packets, 5, (const uint64_t[]){ access->addr, 1, access->latency }, 3);
	buffer_add(&packets, "\x02\x33", 2);
	buffer_align(&packets, 8);
	ring_put_trace(event->leader, packets.bytes, packets.size, packets.size);
}

static bool core_event_matches(const struct fake_event *event, const struct access *access)
{
	if (event->attr.config == step_number(event->pmu, "stores"))
		return access->store;
	return event->attr.config == step_number(event->pmu, "loads") && access->load &&
	       access->latency >= event->attr.config1;
}

/* On Zen 5, a latency floor also drops whatever the core's own caches served. */
static bool ibs_event_matches(const struct fake_event *event, const struct access *access)
{
	const uint64_t own_caches = PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, L2) | PERF_MEM_S(LVL, L3);

	return !event->attr.config1 ||
	       (access->load && access->latency > event->attr.config1 &&
		!(step_number(event->pmu, "zen5") && access->data_src & own_caches));
}

/* Returns whether that took an NMI. */
static bool offer(struct fake_event *event, const struct access *access)
{
	bool core = event->driver == DRIVER_INTEL || event->driver == DRIVER_POWER;

	if (access->in_kernel ? event->attr.exclude_kernel : event->attr.exclude_user)
		return false;
	if (event->driver == DRIVER_SPE)
		put_spe_record(event, access);
	if (event->driver == DRIVER_IBS ?
		    !ibs_event_matches(event, access) :
		    !(core && core_event_matches(event, access) && driver_has_counter_for(event)))
		return false;
	if (event->attr.aux_output)
		put_pebs_in_trace(event, access);
	else if (event->driver == DRIVER_IBS)
		put_ibs_sample(event, access);
	else
		put_sample(event, access, (struct cursor){ 0 });
	return !event->attr.aux_output;
}

static void put_nmi(struct fake_event *event, const struct access *access)
{
	const uint32_t fields[] = { 0, 0, 0, 0, NMI_NS, 0, 1 };

	if (event->attr.type == PERF_TYPE_TRACEPOINT)
		put_sample(event, access, cursor_of(fields, sizeof(fields), false));
}

static void put_switch(struct fake_event *event, int32_t tid, int32_t other_tid, uint16_t misc)
{
	struct record_trailer who = event_trailer(event, kernel.target_pid, tid);
	bool cpu_wide = event->tid == -1;
	SCOPED(buffer) record = { 0 };
	size_t begin = encode_begin(
		&record, cpu_wide ? PERF_RECORD_SWITCH_CPU_WIDE : PERF_RECORD_SWITCH, misc);

	who.time_ns -= CLOCK_NS_PER_TICK;
	if (cpu_wide)
		buffer_add(&record, (const int32_t[]){ kernel.target_pid, other_tid }, 8);
	encode_end(&record, begin, &event->attr, &who);
	ring_put(event, &record);
}

static void switch_to(struct fake_event *event, const struct access *access)
{
	static int32_t running[MAX_CPUS];
	int32_t before = running[event->cpu];

	if (!event->attr.context_switch || before == access->tid)
		return;
	if (before)
		put_switch(event, before, access->tid, PERF_RECORD_MISC_SWITCH_OUT);
	put_switch(event, access->tid, before, 0);
	running[event->cpu] = access->tid;
}

static struct access parse_access(const struct step *step)
{
	int32_t pid = step_number(step, "stranger") ? STRANGER_PID : kernel.target_pid;
	uint64_t data_src = step_number(step, "data_src"), ip = step_number(step, "ip");

	return (struct access){ .step = step,
				.pid = pid,
				.tid = pid + step_number(step, "thread"),
				.ip = ip,
				.addr = step_number(step, "addr"),
				.data_src = data_src,
				.latency = step_number(step, "latency"),
				.load = data_src & PERF_MEM_OP_LOAD,
				.store = data_src & PERF_MEM_OP_STORE,
				.in_kernel = ip >> 63 };
}

static bool sees(const struct fake_event *event, const struct access *access, int32_t cpu)
{
	if (!event_is_running(event) || event->cpu != cpu)
		return false;
	if (event->tid == -1)
		return !event->in_cgroup || access->pid != STRANGER_PID;
	return event->tid == access->tid || (event->attr.inherit && event->tid == access->pid);
}

void access_sample_recorder(struct fake_event *event)
{
	const struct access load = { .addr = (uintptr_t)event, .data_src = PERF_MEM_OP_LOAD };

	for (int i = 0; i < RECORDER_SAMPLES; i++)
		put_sample(event, &load, (struct cursor){ 0 });
}

void access_perform(const struct step *step)
{
	struct access access = parse_access(step);
	SCOPED_ARRAY ARRAY(struct fake_event *) seeing = { 0 };
	int32_t cpu = step_number(step, "cpu");
	bool took_nmi = false;

	ARRAY_FOR_EACH(event, &kernel.events)
		if (sees(*event, &access, cpu))
			ARRAY_PUSH(&seeing, *event);
	ARRAY_FOR_EACH(event, &seeing)
		switch_to(*event, &access);
	ARRAY_FOR_EACH(event, &seeing)
		took_nmi |= offer(*event, &access);
	ARRAY_FOR_EACH(event, &seeing)
		if (took_nmi)
			put_nmi(*event, &access);
}
