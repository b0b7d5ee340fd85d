// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/intake.h"

#include "util/perfdata/write/encode_side_band.h"
#include "util/record/run/event_control.h"

void intake_init(struct intake *intake, struct run *run, struct event_set *set,
		 struct writer *writer)
{
	intake->run = run;
	intake->set = set;
	intake->writer = writer;
	meter_init(&intake->meter, set);
	sample_filter_init(&intake->filter, set->plan, set->targets);
	intake->sorts = intake->filter.follows_tasks;
	ARRAY_FOR_EACH(hook, &set->plan->hooks)
		intake->sorts |= hook->observe != NULL;
}

struct arrival {
	struct observed_record observed;
	const struct planned_event *event;
	struct sample_record sample;
	bool is_sample;
};

static bool parse(const struct intake *intake, const void *bytes, size_t size,
		  struct arrival *arrival)
{
	const struct events *opened = &intake->set->opened;
	struct observed_record *observed = &arrival->observed;
	struct sample_record *sample = &arrival->sample;
	struct cursor in = cursor_of(bytes, size, false);
	const struct event *event;

	if (!record_next(&in, &observed->record) ||
	    !(event = events_find_record(opened, &observed->record)))
		return false;
	observed->event = event - opened->list.items;
	observed->attr = &event->attr;
	arrival->event = &intake->set->plan->events.items[observed->event];
	arrival->is_sample = observed->record.type == PERF_RECORD_SAMPLE;
	if (!arrival->is_sample)
		return record_take_trailer(&observed->record, &event->attr, &observed->origin);
	if (!sample_record_parse(sample, &event->attr, &observed->record))
		return false;
	observed->origin = (struct record_trailer){ sample->time_ns, sample->id, sample->pid,
						    sample->tid, sample->cpu };
	return true;
}

static void show_to_hooks(struct intake *intake, const struct observed_record *observed)
{
	ARRAY_FOR_EACH(hook, &intake->set->plan->hooks)
		if (hook->observe && !intake->failed)
			intake->failed =
				!hook->observe(hook->self, intake->run, observed, &intake->failure);
}

static void deliver(struct intake *intake, const struct arrival *arrival, const void *bytes,
		    size_t size)
{
	const struct record *record = &arrival->observed.record;

	if (!arrival->is_sample) {
		sample_filter_follow(&intake->filter, *record);
	} else if (!sample_filter_keeps(&intake->filter, &arrival->event->keep, record->misc,
					&arrival->sample)) {
		intake->meter.overhead.filtered++;
		return;
	}
	if (!arrival->is_sample || arrival->event->use == EVENT_RECORDED) {
		uint8_t *copy = memcpy(buffer_extend(&intake->out, size), bytes, size);

		intake->latest_ns = MAX(intake->latest_ns, arrival->observed.origin.time_ns);
		if (record->type == PERF_RECORD_MMAP2)
			binaries_note_mapping(&intake->binaries, copy, size);
	}
	show_to_hooks(intake, &arrival->observed);
}

static void take_in_order(void *context, const void *bytes, size_t size)
{
	struct arrival arrival;

	if (parse(context, bytes, size, &arrival))
		deliver(context, &arrival, bytes, size);
}

static void take_from_ring(void *context, const void *bytes, size_t size)
{
	struct intake *intake = context;
	struct meter *meter = &intake->meter;
	struct arrival arrival;

	if (!parse(intake, bytes, size, &arrival))
		return;
	if (!arrival.is_sample)
		meter_note(meter, intake->ring, arrival.observed.record);
	else if (!arrival.event->auxiliary)
		meter->overhead.samples++;
	if (arrival.is_sample && arrival.event == meter->nmi.event)
		nmi_meter_add(&meter->nmi, &arrival.sample);
	else if (intake->sorts)
		time_queue_add(&intake->queue, arrival.observed.origin.time_ns, bytes, size);
	else
		deliver(intake, &arrival, bytes, size);
}

void intake_add_records(struct intake *intake, const struct buffer *records)
{
	struct cursor in = cursor_of(records->bytes, records->size, false);
	struct record record;

	for (const uint8_t *start = in.next; record_next(&in, &record); start = in.next)
		take_in_order(intake, start, record.size);
}

void intake_add_sample(struct intake *intake, const struct perf_event_attr *attr, uint16_t misc,
		       const struct sample_record *sample)
{
	intake->latest_ns = MAX(intake->latest_ns, sample->time_ns);
	encode_sample(&intake->out, attr, misc, sample);
}

static bool write_records(struct intake *intake, struct error *err)
{
	size_t size = intake->out.size;

	intake->out.size = 0;
	return !size || writer_add_records(intake->writer, intake->out.bytes, size, err);
}

static bool drain_trace(struct intake *intake, size_t position, struct error *err)
{
	struct cpu_ring *ring = &intake->set->rings.items[position];
	struct aux_piece piece = { .stream = position, .tid = -1, .cpu = ring->cpu };
	size_t size = ring->aux.bytes ? aux_area_peek(&ring->aux, &piece) : 0;

	if (!size)
		return true;
	/*
	 * Intel PT leaves out the top bits of its timestamps, and a decoder takes them from here.
	 */
	piece.reference = aux_area_ticks(&ring->aux, intake->latest_ns);
	if (!writer_add_aux(intake->writer, &piece, err))
		return false;
	aux_area_release(&ring->aux, &piece);
	intake->meter.rings[position].usage.bytes += size;
	return true;
}

static void resume_trace(struct intake *intake, size_t position)
{
	struct ring_account *account = &intake->meter.rings[position];

	if (!account->resumptions_due)
		return;
	account->resumptions_due--;
	event_control_resume_trace(intake->set, &intake->set->rings.items[position]);
}

/* The mark promises that nothing is to come from before what had been written at the last one. */
static void mark_round(struct intake *intake, uint64_t horizon_ns)
{
	if (!intake->out.size || (intake->sorts && horizon_ns < intake->marked_ns))
		return;
	encode_finished_round(&intake->out);
	intake->marked_ns = intake->latest_ns;
}

bool intake_flush(struct intake *intake, struct error *err)
{
	if (!write_records(intake, err) || !writer_flush(intake->writer, err))
		return false;
	if (intake->failed)
		*err = intake->failure;
	return !intake->failed;
}

bool intake_drain(struct intake *intake, uint64_t horizon_ns, struct error *err)
{
	const struct event_set *set = intake->set;

	for (intake->ring = 0; intake->ring < set->rings.count; intake->ring++) {
		struct kernel_event *owner = set->rings.items[intake->ring].owner;

		if (owner)
			kernel_event_drain(owner, take_from_ring, intake);
		if (!drain_trace(intake, intake->ring, err))
			return false;
		if (horizon_ns != UINT64_MAX)
			resume_trace(intake, intake->ring);
	}
	time_queue_release(&intake->queue, horizon_ns, take_in_order, intake);
	mark_round(intake, horizon_ns);
	return intake_flush(intake, err);
}

void intake_fini(struct intake *intake)
{
	meter_fini(&intake->meter);
	binaries_fini(&intake->binaries);
	sample_filter_fini(&intake->filter);
	time_queue_fini(&intake->queue);
	buffer_fini(&intake->out);
}
