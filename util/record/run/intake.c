// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/intake.h"

#include "util/perfdata/task_records.h"

void intake_init(struct intake *intake, struct run *run, struct writer *writer)
{
	const struct record_request *request = run_plan(run)->request;

	intake->run = run;
	/* A whole machine may run gigabytes of programs that are of no interest. */
	intake->binaries.keeps_copies = !request->no_build_cache && !request_is_cpu_wide(request);
	intake->writer = writer;
	record_filter_init(&intake->filter, run_plan(run), run_targets(run));
	intake->sorts = intake->filter.follows_tasks;
	ARRAY_FOR_EACH(hook, &run_plan(run)->hooks)
		intake->sorts |= hook->observe != NULL;
}

void intake_change_writer(struct intake *intake, struct writer *writer)
{
	struct hash_table running = { 0 };

	writer_free(intake->writer);
	intake->writer = writer;
	intake->is_later_part = true;
	HASH_FOR_EACH(child, &intake->children, struct child_process)
		if (child->running)
			*HASH_INSERT(&running, struct child_process, &child->key) = *child;
	hash_table_fini(&intake->children);
	intake->children = running;
}

struct parsed_record {
	struct observed_record observed;
	const struct planned_event *event;
	struct sample_record sample;
	bool is_sample;
};

static bool parse(const struct intake *intake, const void *bytes, size_t size,
		  struct parsed_record *parsed)
{
	const struct events *events = run_events(intake->run);
	struct observed_record *observed = &parsed->observed;
	struct sample_record *sample = &parsed->sample;
	struct cursor in = cursor_of(bytes, size, false);
	const struct event *event;

	if (!record_next(&in, &observed->record) ||
	    !(event = events_find_record(events, &observed->record)))
		return false;
	observed->event = event - events->list.items;
	observed->attr = &event->attr;
	parsed->event = &run_plan(intake->run)->events.items[observed->event];
	parsed->is_sample = observed->record.type == PERF_RECORD_SAMPLE;
	if (!parsed->is_sample)
		return record_take_trailer(&observed->record, &event->attr, &observed->origin);
	if (!sample_record_parse(sample, &event->attr, &observed->record))
		return false;
	observed->origin = (struct record_trailer){ sample->time_ns, sample->id, sample->pid,
						    sample->tid, sample->cpu };
	return true;
}

static void show_to_observers(struct intake *intake, const struct observed_record *observed)
{
	ARRAY_FOR_EACH(hook, &run_plan(intake->run)->hooks)
		if (hook->observe && !intake->failed)
			intake->failed =
				!hook->observe(hook->self, intake->run, observed, &intake->failure);
}

static void follow_children(struct intake *intake, const struct record *record)
{
	struct task_change change;
	int32_t pid, tid;

	if ((record->type != PERF_RECORD_FORK && record->type != PERF_RECORD_EXIT) ||
	    !task_change_parse(&change, &pid, &tid, record) || pid != tid)
		return;
	HASH_INSERT(&intake->children, struct child_process, &(uint64_t){ pid })->running =
		record->type == PERF_RECORD_FORK;
}

static void deliver(struct intake *intake, const struct parsed_record *parsed, const void *bytes,
		    size_t size)
{
	const struct record *record = &parsed->observed.record;

	if (!parsed->is_sample) {
		record_filter_follow(&intake->filter, *record);
		follow_children(intake, record);
	} else if (!record_filter_keeps(&intake->filter, &parsed->event->keep, record->misc,
					&parsed->sample)) {
		intake->overhead.filtered++;
		return;
	}
	if (!parsed->is_sample || parsed->event->use == EVENT_RECORDED) {
		uint8_t *copy = memcpy(buffer_extend(&intake->out, size), bytes, size);

		intake->latest_ns = MAX(intake->latest_ns, parsed->observed.origin.time_ns);
		if (record->type == PERF_RECORD_MMAP2)
			binaries_note_mapping(&intake->binaries, copy, size);
	}
	if (!intake->is_later_part || parsed->observed.origin.time_ns)
		show_to_observers(intake, &parsed->observed);
}

static void take_in_order(void *context, const void *bytes, size_t size)
{
	struct parsed_record parsed;

	if (parse(context, bytes, size, &parsed))
		deliver(context, &parsed, bytes, size);
}

void intake_add_initial_records(struct intake *intake, const struct buffer *records)
{
	struct cursor in = cursor_of(records->bytes, records->size, false);
	struct record record;

	for (const uint8_t *start = in.next; record_next(&in, &record); start = in.next)
		take_in_order(intake, start, record.size);
}

void intake_add_record(struct intake *intake, const void *bytes, size_t size)
{
	struct parsed_record parsed;

	if (!parse(intake, bytes, size, &parsed))
		return;
	intake->overhead.samples += parsed.is_sample && !parsed.event->auxiliary;
	if (intake->sorts)
		time_queue_add(&intake->queue, parsed.observed.origin.time_ns, bytes, size);
	else
		deliver(intake, &parsed, bytes, size);
}

void intake_add_sample(struct intake *intake, const struct event *event, uint16_t misc,
		       struct sample_record sample)
{
	sample.id = event->ids.items[0];
	intake->latest_ns = MAX(intake->latest_ns, sample.time_ns);
	encode_sample(&intake->out, &event->attr, misc, &sample);
}

/*
 * A FINISHED_ROUND record lets a reader pass on all that was written before the previous one. So it
 * may be written only once no record that old can still come.
 */
static void mark_round(struct intake *intake, uint64_t horizon_ns)
{
	if (!intake->out.size || (intake->sorts && horizon_ns < intake->marked_ns))
		return;
	encode_finished_round(&intake->out);
	intake->marked_ns = intake->latest_ns;
}

bool intake_flush(struct intake *intake, struct error *err)
{
	size_t size = intake->out.size;

	intake->out.size = 0;
	if (size && !writer_add_records(intake->writer, intake->out.bytes, size, err))
		return false;
	if (!writer_flush(intake->writer, err))
		return false;
	if (intake->failed)
		*err = intake->failure;
	return !intake->failed;
}

bool intake_release(struct intake *intake, uint64_t horizon_ns, struct error *err)
{
	time_queue_release(&intake->queue, horizon_ns, take_in_order, intake);
	mark_round(intake, horizon_ns);
	return intake_flush(intake, err);
}

void intake_fini(struct intake *intake)
{
	writer_free(intake->writer);
	overhead_fini(&intake->overhead);
	binaries_fini(&intake->binaries);
	record_filter_fini(&intake->filter);
	hash_table_fini(&intake->children);
	time_queue_fini(&intake->queue);
	buffer_fini(&intake->out);
}
