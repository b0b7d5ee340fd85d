// SPDX-License-Identifier: GPL-2.0-only
#include "util/machine/sched_switches.h"

#include "util/base/scoped.h"
#include "util/machine/tracepoints.h"
#include "util/perfdata/read/record_walk.h"
#include "util/perfdata/sample_record.h"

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

bool sched_switches_load(struct machine *machine, const struct index *index, struct notes *notes,
			 struct error *err)
{
	const struct perfdata *file = machine->file;
	SCOPED(switch_reader) reader = { .file = file, .switches = &machine->switches };
	SCOPED(record_walk) walk = record_walk_of(&file->records, file->data, file->swapped);
	struct record record;

	if (!index->aux_chunks.count || machine->switches.list.count || !find_event(&reader, notes))
		return true;
	while (record_walk_next(&walk, &record))
		if (record.type == PERF_RECORD_SAMPLE &&
		    events_find_record(&file->events, &record) == reader.event)
			add_switch(&reader, &record);
	switches_sort(&machine->switches);
	return record_walk_check(&walk, err);
}
