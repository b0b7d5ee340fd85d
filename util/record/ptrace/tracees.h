// SPDX-License-Identifier: GPL-2.0-only
/*
 * The threads and processes that are being traced, and the FORK, EXIT, COMM and MMAP2 records that
 * the kernel would have written for them. Names and mappings are polled from /proc.
 */
#pragma once

#include "util/perfdata/events.h"
#include "util/record/ptrace/call_repair.h"
#include "util/record/ptrace/debug_slots.h"

struct known_mapping {
	uint64_t start, end, offset, inode;
	uint32_t prot;
};

struct traced_process {
	int32_t pid;
	unsigned threads;
	bool held_back; /* the command before its exec, which is still a copy of the recorder */
	ARRAY(struct known_mapping) mappings; /* by address */
	uint64_t mapped_bytes; /* as of the last poll */
	bool mappings_changed;
	unsigned readings; /* of its mappings, counted only at first */
	uint64_t mappings_ns; /* when they were last read, or the address space began */
	uint64_t rests_until_ns; /* reading them is dear, so it may take only a share of the time */
};

/* What /proc/TID/schedstat counts. Any change shows that the thread has been on a CPU. */
struct schedstat {
	uint64_t running_ns, turns;
};

struct tracee {
	int32_t tid;
	struct traced_process *process;
	char name[16];
	int stat_fd, schedstat_fd; /* -1 until they are needed */
	struct schedstat usage;
	uint64_t polled_ns;
	uint64_t active_ns; /* it has not run between this time and the last poll */
	int32_t cpu; /* as of the last poll that found it active */

	/* The rest is the tracer's. */
	uint64_t interrupted_ns; /* 0 unless a stop has been asked for */
	bool wants_sample; /* at that stop */
	bool is_group_stopped;
	struct call_repair repair;
	struct debug_slots slots;
	uint64_t armed_ns;
	uint64_t hit_ns, hit_running_ns; /* the date of its last hit, or 0; its CPU time then */
};

/* Set @tracking and zero the rest. */
struct tracees {
	const struct event *tracking;
	ARRAY(struct tracee *) list; /* by tid */
	struct buffer records; /* for the caller to take */
	uint64_t horizon_ns; /* no record may be dated before this */
	uint64_t running_ns; /* the CPU time that polls have found, for the caller to take */
};

/* Or NULL. */
struct tracee *tracees_find(const struct tracees *tracees, int32_t tid);

/* A thread that ran before the recording, which describes it. */
struct tracee *tracees_add_existing(struct tracees *tracees, int32_t pid, int32_t tid) NEVER_NULL;

/* A thread that has just been created; @creator may be NULL. NULL if it has gone already. */
struct tracee *tracees_add_new(struct tracees *tracees, int32_t tid, const struct tracee *creator);

/* @thread now runs another program. If another thread made the call, that was @former_tid. */
void tracees_note_exec(struct tracees *tracees, struct tracee *thread, int32_t former_tid);

/* Frees it. @has_ended is false for one that is merely no longer traced. */
void tracees_remove(struct tracees *tracees, struct tracee *thread, bool has_ended);

/* Brings thread->usage up to date. Returns whether it has been on a CPU since the last time. */
bool tracees_poll_usage(struct tracees *tracees, struct tracee *thread);

/* Brings its name and CPU up to date, and notices new mappings. Returns whether it is runnable. */
bool tracees_poll_state(struct tracees *tracees, struct tracee *thread);

/* Reads the mappings again if they seem to have changed, or if none has code at @ip (or 0). */
void tracees_update_mappings(struct tracees *tracees, const struct tracee *thread, uint64_t ip);
