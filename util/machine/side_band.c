// SPDX-License-Identifier: GPL-2.0-only
#include "util/machine/side_band.h"

#include <sys/mman.h>

#include "util/base/scoped.h"
#include "util/base/sort.h"
#include "util/machine/timeline_build.h"
#include "util/perfdata/task_records.h"

enum {
	/* LOST_SAMPLES then counts what `perf record --filter` refused. */
	MISC_DROPPED_BY_FILTER = 1 << 15,
};

/* A record with its trailer taken off. */
struct change {
	struct record record;
	struct record_trailer trailer;
};

static struct task_id take_task_id(struct cursor *in)
{
	struct task_id id;

	id.pid = cursor_u32(in);
	id.tid = cursor_u32(in);
	return id;
}

static void replay_comm(struct machine *machine, struct change *change)
{
	struct cursor *in = &change->record.body;
	struct task_id id = take_task_id(in);
	const char *comm = cursor_string(in);

	if (in->overran)
		return;
	if (change->record.misc & PERF_RECORD_MISC_COMM_EXEC)
		timeline_exec(machine->timeline, id, comm, change->trailer.time_ns);
	else
		timeline_rename(machine->timeline, id, comm, change->trailer.time_ns);
}

static void replay_fork(struct machine *machine, struct change *change)
{
	bool made_up = change->record.misc & PERF_RECORD_MISC_FORK_EXEC;
	struct task_change fork;
	struct task_id child;

	change->record.body.overran =
		!task_change_parse(&fork, &child.pid, &child.tid, &change->record);
	if (!change->record.body.overran)
		timeline_fork(machine->timeline, child,
			      (struct task_id){ fork.parent_pid, fork.parent_tid },
			      made_up ? FORK_ALREADY_RUNNING : FORK_COPIES_MAPPINGS,
			      change->trailer.time_ns);
}

static void replay_mmap(struct machine *machine, struct change *change)
{
	struct mapped_range range;
	int32_t pid;

	change->record.body.overran = !mapped_range_parse(&range, &pid, &change->record);
	if (change->record.body.overran || range.cpu_mode == PERF_RECORD_MISC_GUEST_KERNEL)
		return;
	bool kernel = range.cpu_mode == PERF_RECORD_MISC_KERNEL;
	struct backing backing = {
		.kind = kernel ? BACKING_KERNEL : BACKING_FILE,
		.path = range.path,
		.build_id = range.build_id,
		.major = range.major,
		.minor = range.minor,
		.inode = range.inode,
		.holds_code = kernel || (range.prot & PROT_EXEC),
	};

	timeline_map(machine->timeline,
		     &(struct mapping){
			     .start = range.start,
			     .end = range.start + MIN(range.size, UINT64_MAX - range.start),
			     .file_offset = range.file_offset,
			     .time_ns = change->trailer.time_ns,
			     .backing = &backing,
			     .pid = pid,
			     .executable = backing.holds_code,
			     .writable = range.prot & PROT_WRITE,
			     .shared = range.flags & MAP_SHARED,
		     });
}

static void replay_switch(struct machine *machine, struct change *change)
{
	struct record *record = &change->record;
	struct task_id running = { change->trailer.pid, change->trailer.tid };
	bool out = record->type != PERF_RECORD_ITRACE_START &&
		   (record->misc & PERF_RECORD_MISC_SWITCH_OUT);

	/* A per-task switch-out does not say who runs next; the switch-in will. */
	if (out && record->type == PERF_RECORD_SWITCH)
		return;
	if (out || record->type == PERF_RECORD_ITRACE_START)
		running = take_task_id(&record->body);
	if (record->body.overran)
		return;
	switches_add(&machine->switches, (struct cpu_switch){ .time_ns = change->trailer.time_ns,
							      .cpu = change->trailer.cpu,
							      .pid = running.pid,
							      .tid = running.tid });
}

static void replay_loss(struct machine *machine, struct change *change)
{
	struct cursor *in = &change->record.body;

	if (change->record.type == PERF_RECORD_THROTTLE) {
		machine->loss.throttles++;
	} else if (change->record.type == PERF_RECORD_LOST_SAMPLES) {
		if (!(change->record.misc & MISC_DROPPED_BY_FILTER))
			machine->loss.lost_samples += cursor_u64(in);
	} else {
		cursor_u64(in);
		machine->loss.lost_records += cursor_u64(in);
	}
}

static void replay_aux(struct machine *machine, struct change *change)
{
	cursor_take(&change->record.body, 2, sizeof(uint64_t));
	uint64_t flags = cursor_u64(&change->record.body);

	machine->loss.aux_truncated += !!(flags & PERF_AUX_FLAG_TRUNCATED);
	machine->loss.aux_partial += !!(flags & PERF_AUX_FLAG_PARTIAL);
	machine->loss.aux_collisions += !!(flags & PERF_AUX_FLAG_COLLISION);
	machine->loss.aux_overwritten |= !!(flags & PERF_AUX_FLAG_OVERWRITE);
}

static void replay_time_conv(struct machine *machine, struct change *change)
{
	struct cursor *in = &change->record.body;
	uint64_t shift = cursor_u64(in);
	struct trace_clock clock = { .shift = shift % 64 };

	clock.mult = cursor_u64(in);
	clock.zero = cursor_u64(in);
	clock.known = !in->overran && clock.mult && shift < 64;
	if (in->left) {
		clock.cycles = cursor_u64(in);
		clock.mask = cursor_u64(in);
		cursor_u8(in);
		clock.wraps = cursor_u8(in);
	}
	if (clock.known)
		machine->clock = clock;
}

static const struct handler {
	void (*replay)(struct machine *machine, struct change *change);
	bool by_time; /* else the order does not matter, and it is replayed as it is met */
} handlers[RECORD_TYPE_LIMIT] = {
	[PERF_RECORD_COMM] = { replay_comm, true },
	[PERF_RECORD_FORK] = { replay_fork, true },
	[PERF_RECORD_MMAP] = { replay_mmap, true },
	[PERF_RECORD_MMAP2] = { replay_mmap, true },
	[PERF_RECORD_SWITCH] = { replay_switch },
	[PERF_RECORD_SWITCH_CPU_WIDE] = { replay_switch },
	[PERF_RECORD_ITRACE_START] = { replay_switch },
	[PERF_RECORD_LOST] = { replay_loss },
	[PERF_RECORD_LOST_SAMPLES] = { replay_loss },
	[PERF_RECORD_THROTTLE] = { replay_loss },
	[PERF_RECORD_AUX] = { replay_aux },
	[RECORD_TIME_CONV] = { replay_time_conv },
};

static bool take_trailer(const struct machine *machine, struct change *change)
{
	change->trailer = (struct record_trailer){ .pid = -1, .tid = -1, .cpu = -1 };
	if (change->record.type >= RECORD_FIRST_USER_TYPE)
		return true;
	const struct event *event = events_find_record(&machine->file->events, &change->record);

	return record_take_trailer(&change->record, &event->attr, &change->trailer);
}

static bool replay(struct machine *machine, struct change *change)
{
	handlers[change->record.type].replay(machine, change);
	return !change->record.body.overran;
}

struct postponed {
	uint64_t time_ns;
	const uint8_t *record;
};

uint64_t side_band_replay(struct machine *machine, const struct buffer *records)
{
	struct cursor in = cursor_of(records->bytes, records->size, machine->file->swapped);
	SCOPED_ARRAY ARRAY(struct postponed) later = { 0 };
	uint64_t unusable = 0, now_ns = 0;
	struct change change;

	while (record_next(&in, &change.record)) {
		if (change.record.type >= RECORD_TYPE_LIMIT || !handlers[change.record.type].replay)
			continue;
		if (!take_trailer(machine, &change)) {
			unusable++;
			continue;
		}
		if (change.trailer.time_ns != TIME_UNKNOWN)
			now_ns = change.trailer.time_ns;
		if (handlers[change.record.type].by_time)
			ARRAY_PUSH(&later,
				   (struct postponed){ now_ns, in.next - change.record.size });
		else
			unusable += !replay(machine, &change);
	}
	sort_by_key(later.items, later.count, sizeof(*later.items));
	ARRAY_FOR_EACH(next, &later) {
		in = cursor_of(next->record, records->bytes + records->size - next->record,
			       in.swapped);
		if (!record_next(&in, &change.record) || !take_trailer(machine, &change))
			continue;
		change.trailer.time_ns = next->time_ns;
		unusable += !replay(machine, &change);
	}
	return unusable;
}
