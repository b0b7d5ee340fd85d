// SPDX-License-Identifier: GPL-2.0-only
#include "util/machine/machine.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "util/base/scoped.h"
#include "util/base/sort.h"
#include "util/perfdata/extensions/overhead.h"
#include "util/perfdata/task_records.h"

enum {
	/* A LOST_SAMPLES record with this flag counts what `perf record --filter` dropped. */
	MISC_DROPPED_BY_FILTER = 1 << 15,
};

/* A record with its trailer taken off. */
struct split_record {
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

static void replay_comm(struct machine *machine, struct split_record *item)
{
	struct cursor *in = &item->record.body;
	struct task_id id = take_task_id(in);
	const char *comm = cursor_string(in);

	if (in->overran)
		return;
	if (item->record.misc & PERF_RECORD_MISC_COMM_EXEC)
		timeline_exec(machine->timeline, id, comm, item->trailer.time_ns);
	else
		timeline_rename(machine->timeline, id, comm, item->trailer.time_ns);
}

static void replay_fork(struct machine *machine, struct split_record *item)
{
	bool synthesized = item->record.misc & PERF_RECORD_MISC_FORK_EXEC;
	struct task_change fork;
	struct task_id child;

	item->record.body.overran =
		!task_change_parse(&fork, &child.pid, &child.tid, &item->record);
	if (!item->record.body.overran)
		timeline_fork(machine->timeline, child,
			      (struct task_id){ fork.parent_pid, fork.parent_tid },
			      synthesized ? FORK_ALREADY_RUNNING : FORK_COPIES_MAPPINGS,
			      item->trailer.time_ns);
}

static void replay_mmap(struct machine *machine, struct split_record *item)
{
	struct mapped_range range;
	int32_t pid;

	item->record.body.overran = !mapped_range_parse(&range, &pid, &item->record);
	if (item->record.body.overran || range.cpu_mode == PERF_RECORD_MISC_GUEST_KERNEL)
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
			     .time_ns = item->trailer.time_ns,
			     .backing = &backing,
			     .pid = pid,
			     .executable = backing.holds_code,
			     .writable = range.prot & PROT_WRITE,
			     .shared = range.flags & MAP_SHARED,
		     });
}

static void replay_switch(struct machine *machine, struct split_record *item)
{
	struct record *record = &item->record;
	struct task_id running = { item->trailer.pid, item->trailer.tid };
	bool out = record->type != PERF_RECORD_ITRACE_START &&
		   (record->misc & PERF_RECORD_MISC_SWITCH_OUT);

	/* A per-task switch-out does not say who runs next; the switch-in will. */
	if (out && record->type == PERF_RECORD_SWITCH) {
		switches_add(&machine->switches,
			     (struct cpu_switch){ .time_ns = item->trailer.time_ns,
						  .out_ns = MAX(item->trailer.time_ns, 1),
						  .cpu = item->trailer.cpu,
						  .pid = -1,
						  .tid = -1 });
		return;
	}
	if (out || record->type == PERF_RECORD_ITRACE_START)
		running = take_task_id(&record->body);
	if (record->body.overran)
		return;
	switches_add(&machine->switches, (struct cpu_switch){ .time_ns = item->trailer.time_ns,
							      .cpu = item->trailer.cpu,
							      .pid = running.pid,
							      .tid = running.tid });
}

static void replay_loss(struct machine *machine, struct split_record *item)
{
	struct cursor *in = &item->record.body;

	if (item->record.type == PERF_RECORD_THROTTLE) {
		machine->loss.throttles++;
	} else if (item->record.type == PERF_RECORD_LOST_SAMPLES) {
		if (!(item->record.misc & MISC_DROPPED_BY_FILTER))
			machine->loss.lost_samples += cursor_u64(in);
	} else {
		cursor_u64(in);
		machine->loss.lost_records += cursor_u64(in);
	}
}

static void replay_aux(struct machine *machine, struct split_record *item)
{
	struct cursor *in = &item->record.body;
	uint64_t offset = cursor_u64(in), size = cursor_u64(in), flags = cursor_u64(in);

	if (flags & PERF_AUX_FLAG_TRUNCATED)
		ARRAY_PUSH(&machine->truncations,
			   (struct aux_truncation){ offset + size, item->trailer.cpu,
						    item->trailer.tid });
	machine->loss.aux_truncated += !!(flags & PERF_AUX_FLAG_TRUNCATED);
	machine->loss.aux_partial += !!(flags & PERF_AUX_FLAG_PARTIAL);
	machine->loss.aux_collisions += !!(flags & PERF_AUX_FLAG_COLLISION);
	machine->loss.aux_overwritten |= !!(flags & PERF_AUX_FLAG_OVERWRITE);
}

static void replay_time_conv(struct machine *machine, struct split_record *item)
{
	struct cursor *in = &item->record.body;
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
	void (*replay)(struct machine *machine, struct split_record *item);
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

static bool take_trailer(const struct machine *machine, struct split_record *item)
{
	item->trailer = (struct record_trailer){ .pid = -1, .tid = -1, .cpu = -1 };
	if (item->record.type >= RECORD_FIRST_USER_TYPE)
		return true;
	const struct event *event = events_find_record(&machine->file->events, &item->record);

	return record_take_trailer(&item->record, &event->attr, &item->trailer);
}

static bool replay(struct machine *machine, struct split_record *item)
{
	handlers[item->record.type].replay(machine, item);
	return !item->record.body.overran;
}

struct postponed {
	uint64_t time_ns;
	const uint8_t *record;
};

/* By time, and then by position in the file. Returns how many records were too short to use. */
static uint64_t replay_side_band(struct machine *machine, const struct buffer *records)
{
	struct cursor in = cursor_of(records->bytes, records->size, machine->file->swapped);
	SCOPED_ARRAY ARRAY(struct postponed) later = { 0 };
	uint64_t unusable = 0, now_ns = 0;
	struct split_record item;

	while (record_next(&in, &item.record)) {
		if (item.record.type >= RECORD_TYPE_LIMIT || !handlers[item.record.type].replay)
			continue;
		if (!take_trailer(machine, &item)) {
			unusable++;
			continue;
		}
		if (item.trailer.time_ns != TIME_UNKNOWN)
			now_ns = item.trailer.time_ns;
		if (handlers[item.record.type].by_time)
			ARRAY_PUSH(&later,
				   (struct postponed){ now_ns, in.next - item.record.size });
		else
			unusable += !replay(machine, &item);
	}
	sort_by_key(later.items, later.count, sizeof(*later.items));
	ARRAY_FOR_EACH(next, &later) {
		in = cursor_of(next->record, records->bytes + records->size - next->record,
			       in.swapped);
		if (!record_next(&in, &item.record) || !take_trailer(machine, &item))
			continue;
		item.trailer.time_ns = next->time_ns;
		unusable += !replay(machine, &item);
	}
	return unusable;
}

static void warn_of_loss(const struct loss *loss, struct notes *notes)
{
	if (loss->lost_records || loss->lost_samples)
		notes_warn(
			notes,
			"%" PRIu64
			" records were lost while recording; record with a larger buffer (-m) or fewer samples (-c, -F).",
			MAX(loss->lost_records, loss->lost_samples));
	if (loss->throttles)
		notes_warn(notes,
			   "The kernel throttled sampling %" PRIu64
			   " times; record with fewer samples (-c, -F).",
			   loss->throttles);
	if (loss->aux_truncated || loss->aux_partial)
		notes_warn(notes,
			   "The AUX trace was truncated where its buffer was full (gaps: %" PRIu64
			   "); record with a larger buffer (-m) or a longer period (-c).",
			   MAX(loss->aux_truncated, loss->aux_partial));
	if (loss->aux_collisions)
		notes_warn(
			notes,
			"Collisions dropped samples from the AUX trace (stretches affected: %" PRIu64
			"); record with a longer period (-c).",
			loss->aux_collisions);
}

static uint32_t line_size_of(const struct features *features)
{
	uint32_t size = features->line_size;

	if (size >= 16 && size <= LINE_SIZE_MAX && !(size & (size - 1)))
		return size;
	return features->arch && !strncmp(features->arch, "ppc64", 5) ? 128 : 64;
}

static void learn_nodes(struct machine *machine)
{
	ARRAY_FOR_EACH(node, &machine->file->features.nodes) {
		ARRAY_FOR_EACH(cpu, &node->cpus.ids) {
			while (machine->node_of_cpu.count <= (size_t)*cpu)
				ARRAY_PUSH(&machine->node_of_cpu, -1);
			machine->node_of_cpu.items[*cpu] = node->node;
		}
	}
}

void machine_init(struct machine *machine, const struct perfdata *file, const struct index *index,
		  struct notes *notes)
{
	*machine = (struct machine){ .file = file,
				     .timeline = timeline_new(&file->features),
				     .line_size = line_size_of(&file->features) };
	uint64_t unusable = replay_side_band(machine, &index->side_band);

	ARRAY_FOR_EACH(change, &machine->switches.list)
		timeline_mention(machine->timeline, (struct task_id){ change->pid, change->tid });
	timeline_seal(machine->timeline);
	switches_sort(&machine->switches);
	sort_by_key(machine->truncations.items, machine->truncations.count,
		    sizeof(struct aux_truncation));
	learn_nodes(machine);
	/* memprof's own section on loss, where there is one, says more than the LOST records do. */
	if (!overhead_add_notes(file, notes))
		warn_of_loss(&machine->loss, notes);
	if (unusable)
		notes_warn(notes,
			   "%" PRIu64 " records about tasks and mappings are damaged and left out.",
			   unusable);
}

int32_t machine_cpu_node(const struct machine *machine, int32_t cpu)
{
	return cpu >= 0 && (size_t)cpu < machine->node_of_cpu.count ?
		       machine->node_of_cpu.items[cpu] :
		       -1;
}

static int compare_to_range(const void *key, const void *item)
{
	const struct memory_range *range = item;
	uint64_t addr = *(const uint64_t *)key;

	return addr < range->start ? -1 : addr >= range->end;
}

int32_t machine_memory_node(const struct machine *machine, uint64_t phys_addr)
{
	const struct features *features = &machine->file->features;

	if (!phys_addr || !features->memory.count)
		return -1;
	const struct memory_range *range =
		bsearch(&phys_addr, features->memory.items, features->memory.count, sizeof(*range),
			compare_to_range);

	return range ? range->node : -1;
}

void machine_fini(struct machine *machine)
{
	timeline_free(machine->timeline);
	switches_fini(&machine->switches);
	ARRAY_FREE(&machine->truncations);
	ARRAY_FREE(&machine->node_of_cpu);
	*machine = (struct machine){ 0 };
}
