// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells a story as a recording, which perf reads too. Records go to the file in the order of the
 * calls, so a scenario of any length needs little memory. Any failure aborts.
 *
 *	SCOPED(scenario) s = { .source = SCENARIO_SPE };
 *
 *	scenario_process(&s, .name = "app");
 *	scenario_fork(&s, .tid = 101);
 *	scenario_store(&s, .addr = SCENARIO_HEAP, .count = 10);
 *	scenario_load(&s, .addr = SCENARIO_HEAP + 8, .tid = 101, .cpu = 1, .from = FROM_PEER);
 *	... open scenario_path(&s) ...
 *
 * A pid of 0 means SCENARIO_PID, and a tid of 0 the pid. An access without a time comes 1000 ns
 * after the latest time so far; anything else without one has time 0, "from the start".
 */
#pragma once

#include "util/base/scoped.h"
#include "util/perfdata/extensions/soft_access.h"
#include "util/perfdata/write/writer.h"

enum {
	SCENARIO_PID = 100,
	SCENARIO_IDLE = -2, /* stands for the pid or tid 0 */
	SCENARIO_SPE_PMU = 8,
};

/* What scenario_process() maps. */
#define SCENARIO_CODE UINT64_C(0x400000)
#define SCENARIO_CODE_SIZE UINT64_C(0x100000)
#define SCENARIO_HEAP UINT64_C(0x7f0000000000)
#define SCENARIO_HEAP_SIZE (UINT64_C(1) << 36)

enum scenario_source {
	SCENARIO_PEBS, /* Skylake: a load event and a store event */
	SCENARIO_SPE, /* Neoverse N1 */
	SCENARIO_IBS, /* Zen 4: one event */
	SCENARIO_POWER, /* POWER9 */
	SCENARIO_SOFT,
};

struct scenario {
	/* Settings, to give before the first call. All may be 0. */
	enum scenario_source source;
	unsigned cpus; /* 4 */
	const char *cpuid; /* the source's; for SPE, the MIDR in hexadecimal */
	const char *nodes; /* such as "0:0-1 8:2-3"; "" for none. Two halves by default. */
	uint32_t line_size;
	uint64_t more_fields, without_fields; /* PERF_SAMPLE_*, such as CALLCHAIN or PHYS_ADDR */
	const char *path; /* or "-"; by default a temporary file, which fini removes */
	bool pipe_form;
	int zstd_level;
	struct {
		unsigned version; /* of the metadata: 1 */
		const uint64_t *midrs; /* for version 2, of each CPU */
		bool no_context; /* threads are known only from scenario_switch() */
		bool no_time_conv; /* otherwise a tick is a nanosecond */
		bool per_thread; /* no times or CPUs; .cpu then chooses the buffer */
		size_t chunk_bytes; /* of an AUXTRACE payload, a multiple of 8: 256 KiB */
	} spe;

	/* The builder's own. */
	struct writer *writer;
	struct events events;
	struct buffer pending;
	struct scenario_stream *streams;
	char *temporary_path;
	uint64_t now_ns;
	bool finished;
};

struct scenario_task {
	uint64_t time_ns;
	int32_t pid, tid, cpu;
	const char *name; /* for comm, exec and process: "app" */
	int32_t parent; /* for fork, the parent's pid: by default the same, which makes a thread */
};

void scenario_add_comm(struct scenario *s, struct scenario_task task);
void scenario_add_exec(struct scenario *s, struct scenario_task task);
void scenario_add_fork(struct scenario *s, struct scenario_task task);
void scenario_add_exit(struct scenario *s, struct scenario_task task);
/* An exec, "/scenario/app" mapped at SCENARIO_CODE and anonymous memory at SCENARIO_HEAP. */
void scenario_add_process(struct scenario *s, struct scenario_task task);

struct scenario_mapping {
	uint64_t time_ns;
	int32_t pid;
	uint64_t start, size, file_offset; /* the size is 4096 by default */
	const char *path; /* "//anon" */
	uint64_t inode; /* by default, of a file, a hash of its path */
	struct build_id build_id;
	bool executable, read_only, shared, kernel;
};

void scenario_add_mmap(struct scenario *s, struct scenario_mapping mapping);

struct scenario_switch {
	uint64_t time_ns;
	int32_t cpu;
	int32_t pid, tid; /* who runs next */
	int32_t previous_pid, previous_tid; /* by default the idle task */
	bool per_task; /* SWITCH records, which the idle task does not get, not SWITCH_CPU_WIDE */
};

/* The record of the switch out and that of the switch in. */
void scenario_add_switch(struct scenario *s, struct scenario_switch change);

/* Who served an access. Each source says it in its own way; the software sampler does not. */
enum scenario_origin {
	FROM_L1,
	FROM_L2,
	FROM_L3,
	FROM_DRAM,
	FROM_PEER, /* another core's cache: a local HITM or peer snoop */
	FROM_REMOTE_PEER,
	FROM_UNKNOWN,
};

struct scenario_access {
	uint64_t time_ns;
	int32_t pid, tid, cpu;
	uint64_t ip; /* SCENARIO_CODE; with the top bit set, in the kernel */
	uint64_t addr, phys_addr;
	enum scenario_origin from;
	bool locked;
	uint32_t weight;
	uint16_t weight2, weight3; /* for SPE, issue and translation latency */
	unsigned count; /* 1; repeats are 1000 ns apart */
	/* Not for SPE. */
	uint64_t data_src; /* replaces all that @from, @locked and the call's name say */
	uint64_t period; /* 1000; of the software sampler 250000, and 0 for evidence */
	uint64_t page_size;
	const uint64_t *callers; /* innermost first, ends with 0; needs PERF_SAMPLE_CALLCHAIN */
	/* For the software sampler. */
	enum sample_role role;
	uint32_t size;
	bool presumed;
};

void scenario_add_load(struct scenario *s, struct scenario_access access);
void scenario_add_store(struct scenario *s, struct scenario_access access);

struct scenario_record {
	uint32_t type;
	uint16_t misc;
	const void *body;
	size_t size;
	/* For the trailer, which the kernel's types but SAMPLE get. */
	uint64_t time_ns;
	int32_t pid, tid, cpu;
};

void scenario_add_record(struct scenario *s, struct scenario_record record);

struct scenario_aux {
	const void *bytes; /* see spe_encoder.h */
	size_t size;
	int32_t cpu, tid; /* the tid counts only for spe.per_thread */
};

/* One AUXTRACE record, after whatever accesses its stream still holds. */
void scenario_add_aux(struct scenario *s, struct scenario_aux aux);

/* Writes what the AUX streams hold and a FINISHED_ROUND: no later record may be much older. */
void scenario_round(struct scenario *s);

#define scenario_comm(s, ...) scenario_add_comm((s), (struct scenario_task){ __VA_ARGS__ })
#define scenario_exec(s, ...) scenario_add_exec((s), (struct scenario_task){ __VA_ARGS__ })
#define scenario_fork(s, ...) scenario_add_fork((s), (struct scenario_task){ __VA_ARGS__ })
#define scenario_exit(s, ...) scenario_add_exit((s), (struct scenario_task){ __VA_ARGS__ })
#define scenario_process(s, ...) scenario_add_process((s), (struct scenario_task){ __VA_ARGS__ })
#define scenario_mmap(s, ...) scenario_add_mmap((s), (struct scenario_mapping){ __VA_ARGS__ })
#define scenario_switch(s, ...) scenario_add_switch((s), (struct scenario_switch){ __VA_ARGS__ })
#define scenario_load(s, ...) scenario_add_load((s), (struct scenario_access){ __VA_ARGS__ })
#define scenario_store(s, ...) scenario_add_store((s), (struct scenario_access){ __VA_ARGS__ })
#define scenario_record(s, ...) scenario_add_record((s), (struct scenario_record){ __VA_ARGS__ })
#define scenario_aux(s, ...) scenario_add_aux((s), (struct scenario_aux){ __VA_ARGS__ })

/*
 * Adds an event of the caller's, such as a tracepoint, before the first record. It gets the fields
 * of a trailer besides its own. Returns its position, for scenario_add_sample().
 */
size_t scenario_add_event(struct scenario *s, struct perf_event_attr attr, const char *name);
/* @sample is written as it is, but for its id. */
void scenario_add_sample(struct scenario *s, size_t event, struct sample_record sample);

/* For more features, extensions or records. Everything told so far has been given to it. */
struct writer *scenario_writer(struct scenario *s);

/* Ends the story. The path lasts until fini. */
const char *scenario_path(struct scenario *s);

void scenario_fini(struct scenario *s);
