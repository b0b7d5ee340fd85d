// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/callchain.h"

#include "util/base/scoped.h"
#include "util/perfdata/read/record_walk.h"

/* Newer than the kernel's headers that we build with. */
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
enum {
	RECORD_CALLCHAIN_DEFERRED = 22
};

struct deferred_chain {
	uint64_t key; /* the cookie */
	struct span ips;
};

struct frame_list {
	const struct callchains *chains;
	const struct mem_sample *sample;
	struct call_frame *frames;
	size_t count, room;
	uint16_t cpu_mode;
	bool at_return; /* false for the first frame of each mode: it is where that was left */
	bool by_frame_pointer;
};

static void note_deferred(struct callchains *chains, struct record *record, uint64_t offset)
{
	uint64_t cookie = cursor_u64(&record->body);
	struct cursor ips = cursor_take(&record->body, cursor_u64(&record->body), 8);

	if (!record->body.overran)
		HASH_INSERT(&chains->deferred, struct deferred_chain, &cookie)->ips =
			(struct span){ offset + RECORD_HEADER_SIZE + 16, ips.left };
}

bool callchains_init(struct callchains *chains, const struct recording *recording,
		     struct error *err)
{
	const struct perfdata *file = &recording->file;
	SCOPED(record_walk) walk = record_walk_of(&file->records, file->data, file->swapped);
	struct record record;

	chains->recording = recording;
	if (!recording->index.record_counts[RECORD_CALLCHAIN_DEFERRED])
		return true;
	while (record_walk_next(&walk, &record))
		if (record.type == RECORD_CALLCHAIN_DEFERRED)
			note_deferred(chains, &record, walk.offset);
	return record_walk_check(&walk, err);
}

bool callchains_recorded(const struct recording *recording)
{
	if (recording->trace_has_callers)
		return true;
	for (size_t i = 0; i < recording->events.list.count; i++)
		if ((recording->source == SOURCE_NONE || recording_counts_event(recording, i)) &&
		    recording->events.list.items[i].attr.sample_type & PERF_SAMPLE_CALLCHAIN)
			return true;
	return false;
}

static uint16_t mode_of_marker(uint64_t marker)
{
	switch (marker) {
	case PERF_CONTEXT_KERNEL:
		return PERF_RECORD_MISC_KERNEL;
	case PERF_CONTEXT_USER:
	case CONTEXT_USER_DEFERRED:
		return PERF_RECORD_MISC_USER;
	case PERF_CONTEXT_GUEST_KERNEL:
		return PERF_RECORD_MISC_GUEST_KERNEL;
	case PERF_CONTEXT_GUEST_USER:
		return PERF_RECORD_MISC_GUEST_USER;
	case PERF_CONTEXT_HV:
		return PERF_RECORD_MISC_HYPERVISOR;
	default:
		return PERF_RECORD_MISC_CPUMODE_UNKNOWN;
	}
}

static void add_frame(struct frame_list *list, uint64_t ip)
{
	const struct mem_sample *sample = list->sample;
	struct call_frame frame = { ip, NULL, list->cpu_mode, list->at_return };
	bool kernel = frame.cpu_mode == PERF_RECORD_MISC_KERNEL;

	frame.by_frame_pointer = list->by_frame_pointer && frame.is_return && !kernel;

	/* A frame-pointer walk often ends in a null return address. */
	if (!ip || list->count == list->room)
		return;
	if (kernel || frame.cpu_mode == PERF_RECORD_MISC_USER)
		frame.code = timeline_mapping(list->chains->recording->machine.timeline,
					      kernel ? OWNER_KERNEL : sample->owner,
					      ip - frame.is_return, sample->time_ns);
	list->frames[list->count++] = frame;
	list->at_return = true;
}

/* A read can fail only if the file has changed, which the scan reports when it ends. */
static void add_deferred(struct frame_list *list, uint64_t cookie)
{
	const struct perfdata *file = &list->chains->recording->file;
	const struct deferred_chain *chain =
		HASH_FIND(&list->chains->deferred, struct deferred_chain, &cookie);
	uint64_t ips[CALLCHAIN_MAX];
	size_t size = chain ? MIN(chain->ips.size, sizeof(ips)) : 0;
	struct error unused;

	if (!size || !input_read(&file->records, chain->ips.offset, ips, size, &unused))
		return;
	for (struct cursor in = cursor_of(ips, size, file->swapped); in.left;) {
		uint64_t ip = cursor_u64(&in);

		if (ip < PERF_CONTEXT_MAX)
			add_frame(list, ip);
	}
}

static void add_recorded(struct frame_list *list, struct cursor entries)
{
	list->by_frame_pointer = !list->chains->recording->trace_has_callers;
	while (entries.left) {
		uint64_t entry = cursor_u64(&entries);

		if (entry < PERF_CONTEXT_MAX) {
			add_frame(list, entry);
			continue;
		}
		list->cpu_mode = mode_of_marker(entry);
		list->at_return = false;
		if (entry == CONTEXT_USER_DEFERRED)
			add_deferred(list, cursor_u64(&entries));
	}
	list->by_frame_pointer = false;
}

static size_t first_frame_in_mode(const struct call_frame *frames, size_t count, uint16_t cpu_mode)
{
	size_t first = 0;

	while (first < count && frames[first].cpu_mode != cpu_mode)
		first++;
	return first;
}

/*
 * With --call-graph dwarf the recorded chain has no user part, and the stack copy gives it. With
 * frame pointers on AArch64, perf records only the link register: that gives the caller of a leaf
 * function, which the chain skips. Either way, what is unwound goes before the recorded callers.
 */
static void add_unwound(struct frame_list *list, const struct sample_record *fields)
{
	const struct mem_sample *sample = list->sample;
	const struct user_stack_reader *reader = &list->chains->stacks;
	const struct event *event = &list->chains->recording->events.list.items[sample->event];
	size_t first = first_frame_in_mode(list->frames, list->count, PERF_RECORD_MISC_USER);
	size_t recorded = first < list->count ? list->count - first - 1 : 0;
	bool in_user = (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
	struct user_stack stack = { fields, event->attr.sample_regs_user,
				    first < list->count ? list->frames[first].ip :
				    in_user		? sample->ip :
							  0,
				    sample->owner, sample->time_ns };
	uint64_t ips[CALLCHAIN_MAX];

	if (!reader->unwind || !fields->user_regs.left ||
	    !(event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) ||
	    (recorded && fields->user_stack.left))
		return;
	size_t count = reader->unwind(reader->self, &stack, ips,
				      MIN(list->room - first - recorded, CALLCHAIN_MAX));

	if (!count)
		return;
	if (recorded)
		memmove(list->frames + first + count, list->frames + first + 1,
			recorded * sizeof(*list->frames));
	list->count = first;
	list->cpu_mode = PERF_RECORD_MISC_USER;
	list->at_return = false;
	for (size_t i = 0; i < count; i++)
		add_frame(list, ips[i]);
	list->count += recorded;
}

size_t callchains_resolve(const struct callchains *chains, const struct mem_sample *sample,
			  struct call_frame *frames, size_t room)
{
	struct frame_list list = { chains, sample, frames, .room = room,
				   .cpu_mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK };
	struct sample_record fields;

	if (!recording_parse_sample(chains->recording, sample, &fields))
		return 0;
	add_recorded(&list, fields.callchain);
	add_unwound(&list, &fields);
	return list.count;
}

/*
 * A chain starts where the interrupt came, which with precise sampling is just after the access, so
 * its first frame stands for the sampled instruction. If that frame is in another CPU mode, the
 * interrupt came too late, and the frames of that mode are no callers either.
 */
size_t callchains_first_caller(const struct mem_sample *sample, const struct call_frame *frames,
			       size_t count)
{
	return first_frame_in_mode(frames, count, sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) + 1;
}

bool callchains_have_callers(const struct recording *recording)
{
	return recording->source == SOURCE_SOFT || callchains_recorded(recording);
}

size_t callchains_callers(const struct callchains *chains, const struct mem_sample *sample,
			  struct call_frame *frames, size_t room)
{
	struct frame_list list = {
		chains,		  sample, frames, .room = room, .cpu_mode = PERF_RECORD_MISC_USER,
		.at_return = true
	};
	struct soft_callers callers = { sample->ip };
	struct sample_record fields;

	if (recording_parse_sample(chains->recording, sample, &fields) &&
	    soft_callers_parse(&callers, fields.raw)) {
		for (size_t i = 0; i < callers.count; i++)
			add_frame(&list, callers.returns[i]);
		return list.count;
	}
	size_t count = callchains_resolve(chains, sample, frames, room);
	size_t first = MIN(callchains_first_caller(sample, frames, count), count);

	memmove(frames, frames + first, (count - first) * sizeof(*frames));
	return count - first;
}

void callchains_fini(struct callchains *chains)
{
	hash_table_fini(&chains->deferred);
}
