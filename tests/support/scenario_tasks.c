// SPDX-License-Identifier: GPL-2.0-only
/* The side-band of a scenario. */
#include <sys/mman.h>

#include "tests/support/scenario_parts.h"
#include "util/perfdata/write/encode_side_band.h"

static int32_t id_or(int32_t id, int32_t otherwise)
{
	if (id == SCENARIO_IDLE)
		return 0;
	return id ? id : otherwise;
}

struct record_trailer scenario_who(struct scenario *s, uint64_t time_ns, int32_t pid, int32_t tid,
				   int32_t cpu)
{
	scenario_output(s);
	s->now_ns = MAX(s->now_ns, time_ns);
	pid = id_or(pid, tid == SCENARIO_IDLE ? 0 : SCENARIO_PID);
	return (struct record_trailer){ .time_ns = time_ns,
					.id = scenario_tracking_event(s)->ids.items[0],
					.pid = pid,
					.tid = id_or(tid, pid),
					.cpu = cpu };
}

static const struct perf_event_attr *tracking(const struct scenario *s)
{
	return &scenario_tracking_event(s)->attr;
}

static void add_name(struct scenario *s, struct scenario_task task, uint16_t misc)
{
	struct record_trailer who = scenario_who(s, task.time_ns, task.pid, task.tid, task.cpu);

	encode_comm(scenario_output(s), tracking(s), &who, misc, task.name ? task.name : "app");
}

void scenario_add_comm(struct scenario *s, struct scenario_task task)
{
	add_name(s, task, 0);
}

void scenario_add_exec(struct scenario *s, struct scenario_task task)
{
	add_name(s, task, PERF_RECORD_MISC_COMM_EXEC);
}

static void add_change(struct scenario *s, struct scenario_task task, uint32_t type)
{
	struct record_trailer who = scenario_who(s, task.time_ns, task.pid, task.tid, task.cpu);
	int32_t parent = id_or(task.parent, who.pid);

	encode_task_change(scenario_output(s), tracking(s), &who,
			   &(struct task_change){ type, 0, parent, parent });
}

void scenario_add_fork(struct scenario *s, struct scenario_task task)
{
	add_change(s, task, PERF_RECORD_FORK);
}

void scenario_add_exit(struct scenario *s, struct scenario_task task)
{
	add_change(s, task, PERF_RECORD_EXIT);
}

void scenario_add_process(struct scenario *s, struct scenario_task task)
{
	scenario_add_exec(s, task);
	scenario_mmap(s, .time_ns = task.time_ns, .pid = task.pid, .start = SCENARIO_CODE,
		      .size = SCENARIO_CODE_SIZE, .path = "/scenario/app", .executable = true);
	scenario_mmap(s, .time_ns = task.time_ns, .pid = task.pid, .start = SCENARIO_HEAP,
		      .size = SCENARIO_HEAP_SIZE);
}

static uint64_t inode_of(const char *path)
{
	return path[0] == '/' && path[1] != '/' ? hash_bytes(path, strlen(path)) >> 40 | 1 : 0;
}

void scenario_add_mmap(struct scenario *s, struct scenario_mapping mapping)
{
	struct record_trailer who =
		scenario_who(s, mapping.time_ns, mapping.kernel ? -1 : mapping.pid, 0, 0);
	const char *path = mapping.path ? mapping.path : "//anon";
	uint64_t inode = mapping.inode ? mapping.inode : inode_of(path);
	uint32_t use = mapping.executable ? PROT_EXEC : PROT_WRITE;
	struct mapped_range range = {
		.cpu_mode = mapping.kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
		.start = mapping.start,
		.size = mapping.size ? mapping.size : 4096,
		.file_offset = mapping.file_offset,
		.major = inode ? 8 : 0,
		.inode = inode,
		.build_id = mapping.build_id,
		.prot = PROT_READ | (mapping.read_only ? 0 : use),
		.flags = mapping.shared ? MAP_SHARED : MAP_PRIVATE,
		.path = path,
	};

	encode_mmap2(scenario_output(s), tracking(s), &who, &range);
}

static void add_switch_half(struct scenario *s, bool per_task, uint16_t misc,
			    const struct record_trailer *who, const struct record_trailer *other)
{
	struct buffer *out = scenario_output(s);

	if (per_task && !who->tid)
		return;
	size_t begin = encode_begin(
		out, per_task ? PERF_RECORD_SWITCH : PERF_RECORD_SWITCH_CPU_WIDE, misc);

	if (!per_task) {
		buffer_add_u32(out, other->pid);
		buffer_add_u32(out, other->tid);
	}
	encode_end(out, begin, tracking(s), who);
}

void scenario_add_switch(struct scenario *s, struct scenario_switch change)
{
	bool from_idle = !change.previous_pid && !change.previous_tid;
	struct record_trailer next =
		scenario_who(s, change.time_ns, change.pid, change.tid, change.cpu);
	struct record_trailer previous =
		scenario_who(s, change.time_ns, change.previous_pid,
			     from_idle ? SCENARIO_IDLE : change.previous_tid, change.cpu);

	add_switch_half(s, change.per_task, PERF_RECORD_MISC_SWITCH_OUT, &previous, &next);
	add_switch_half(s, change.per_task, 0, &next, &previous);
}

void scenario_add_record(struct scenario *s, struct scenario_record record)
{
	struct record_trailer who =
		scenario_who(s, record.time_ns, record.pid, record.tid, record.cpu);
	bool has_trailer =
		record.type < RECORD_FIRST_USER_TYPE && record.type != PERF_RECORD_SAMPLE;
	struct buffer *out = scenario_output(s);
	size_t begin = encode_begin(out, record.type, record.misc);

	buffer_add(out, record.body, record.size);
	encode_end(out, begin, has_trailer ? tracking(s) : NULL, &who);
}
