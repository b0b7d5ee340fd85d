// SPDX-License-Identifier: GPL-2.0-only
#include "util/machine/switches.h"

#include "util/base/scoped.h"
#include "util/base/sort.h"
#include "util/machine/tracepoints.h"
#include "util/perfdata/read/record_walk.h"
#include "util/perfdata/sample_record.h"

void switches_add(struct switches *switches, struct cpu_switch change)
{
	if (change.cpu >= 0)
		ARRAY_PUSH(&switches->list, change);
}

static void keep_slices(struct switches *switches)
{
	struct cpu_switch *all = switches->list.items;
	size_t kept = 0;

	for (size_t i = 0; i < switches->list.count; i++) {
		struct cpu_switch *last =
			kept && all[kept - 1].cpu == all[i].cpu ? &all[kept - 1] : NULL;

		if (all[i].out_ns && last)
			last->out_ns = all[i].out_ns;
		else if (!all[i].out_ns && (!last || last->out_ns || last->tid != all[i].tid ||
					    last->pid != all[i].pid))
			all[kept++] = all[i];
	}
	switches->list.count = kept;
}

void switches_sort(struct switches *switches)
{
	ARRAY_SORT_BY(&switches->list, time_ns);
	ARRAY_SORT_BY(&switches->list, cpu);
	keep_slices(switches);
}

static bool is_after(const struct cpu_switch *change, int32_t cpu, uint64_t time_ns)
{
	return change->cpu != cpu ? change->cpu > cpu : change->time_ns > time_ns;
}

const struct cpu_switch *switches_find(const struct switches *switches, int32_t cpu,
				       uint64_t time_ns, const struct cpu_switch *hint)
{
	const struct cpu_switch *all = switches->list.items;
	size_t low = 0, high = switches->list.count;

	/*
	 * A trace moves forward in small steps, so the answer is mostly at the hint or just after.
	 */
	if (hint && !is_after(hint, cpu, time_ns)) {
		size_t step = 1;

		for (low = hint - all + 1;
		     low + step <= high && !is_after(&all[low + step - 1], cpu, time_ns); step *= 2)
			low += step;
		high = MIN(high, low + step - 1);
	}
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (is_after(&all[middle], cpu, time_ns))
			high = middle;
		else
			low = middle + 1;
	}
	return low && all[low - 1].cpu == cpu ? &all[low - 1] : NULL;
}

const struct cpu_switch *switches_next(const struct switches *switches, int32_t cpu,
				       const struct cpu_switch *change)
{
	const struct cpu_switch *all = switches->list.items;
	size_t low = change ? change - all + 1 : 0, high = change ? low : switches->list.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (all[middle].cpu < cpu)
			low = middle + 1;
		else
			high = middle;
	}
	return low < switches->list.count && all[low].cpu == cpu ? &all[low] : NULL;
}

void switches_fini(struct switches *switches)
{
	ARRAY_FREE(&switches->list);
}

struct switch_reader {
	const struct perfdata *file;
	const struct event *event;
	struct tracepoint_field previous, next;
	struct switches *switches;
	struct id_set cpus; /* that have switched */
};

static void switch_reader_fini(struct switch_reader *reader)
{
	id_set_fini(&reader->cpus);
}

static bool is_usable(const struct event *event)
{
	const uint64_t needed = PERF_SAMPLE_RAW | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;

	return event->attr.type == PERF_TYPE_TRACEPOINT &&
	       (event->attr.sample_type & needed) == needed;
}

static bool find_event(struct switch_reader *reader, struct notes *notes)
{
	struct tracepoints *tracepoints = NULL;

	ARRAY_FOR_EACH(event, &reader->file->events.list) {
		if (reader->event || !is_usable(event))
			continue;
		if (!tracepoints)
			tracepoints = tracepoints_new(reader->file, notes);
		const struct tracepoint *found = tracepoints_find(tracepoints, event);

		if (found && !strcmp(tracepoint_name(found), "sched:sched_switch") &&
		    tracepoint_field_find(found, "prev_pid", &reader->previous) &&
		    tracepoint_field_find(found, "next_pid", &reader->next))
			reader->event = event;
	}
	tracepoints_free(tracepoints);
	return reader->event;
}

/* The tracepoint's "pid" is a thread's id. */
static void add_switch(struct switch_reader *reader, const struct record *record)
{
	struct sample_record sample;
	uint64_t previous, next;

	if (!sample_record_parse(&sample, &reader->event->attr, record) || sample.cpu < 0 ||
	    sample.cpu >= CPU_LIMIT || !tracepoint_field_read(&reader->next, sample.raw, &next) ||
	    !tracepoint_field_read(&reader->previous, sample.raw, &previous))
		return;
	if (!id_set_has(&reader->cpus, sample.cpu)) {
		id_set_add(&reader->cpus, sample.cpu);
		switches_add(reader->switches,
			     (struct cpu_switch){ .cpu = sample.cpu, .pid = -1, .tid = previous });
	}
	switches_add(reader->switches, (struct cpu_switch){ .time_ns = sample.time_ns,
							    .cpu = sample.cpu,
							    .pid = -1,
							    .tid = next });
}

bool switches_load_tracepoint(struct switches *switches, const struct perfdata *file,
			      struct notes *notes, struct error *err)
{
	SCOPED(switch_reader) reader = { .file = file, .switches = switches };
	SCOPED(record_walk) walk = record_walk_of(&file->records, file->data, file->swapped);
	struct record record;

	if (!find_event(&reader, notes))
		return true;
	while (record_walk_next(&walk, &record))
		if (record.type == PERF_RECORD_SAMPLE &&
		    events_find_record(&file->events, &record) == reader.event)
			add_switch(&reader, &record);
	switches_sort(switches);
	return record_walk_check(&walk, err);
}
