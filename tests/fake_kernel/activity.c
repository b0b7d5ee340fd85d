// SPDX-License-Identifier: GPL-2.0-only
/* The side-band records. In a step, thread N of the target has the tid of its process plus N. */
#include <sys/mman.h>

#include "tests/fake_kernel/kernel.h"
#include "util/base/scoped.h"
#include "util/perfdata/write/encode_side_band.h"

bool event_is_running(const struct fake_event *event)
{
	return event->enabled && event->leader->enabled;
}

struct record_trailer event_trailer(const struct fake_event *event, int32_t pid, int32_t tid)
{
	return (struct record_trailer){ kernel.now_ns, event->id, pid, tid, event->cpu };
}

void event_put_words(struct fake_event *event, uint32_t type, const uint64_t *words, size_t count)
{
	struct record_trailer who = event_trailer(event, kernel.target_pid, kernel.target_pid);
	SCOPED(buffer) record = { 0 };
	size_t begin = encode_begin(&record, type, 0);

	buffer_add(&record, words, count * sizeof(*words));
	encode_end(&record, begin, &event->attr, &who);
	ring_put(event, &record);
}

typedef void side_band_encoder(struct buffer *out, const struct perf_event_attr *attr,
			       const struct record_trailer *who, const struct step *step);

static void report(const struct step *step, side_band_encoder *encode)
{
	ARRAY_FOR_EACH(each, &kernel.events) {
		struct fake_event *event = *each;
		struct record_trailer who = event_trailer(
			event, kernel.target_pid, kernel.target_pid + step_number(step, "thread"));
		SCOPED(buffer) record = { 0 };

		if (event_is_running(event) && event->cpu == (int32_t)step_number(step, "cpu"))
			encode(&record, &event->attr, &who, step);
		if (record.size)
			ring_put(event, &record);
	}
}

static void encode_exec(struct buffer *out, const struct perf_event_attr *attr,
			const struct record_trailer *who, const struct step *step)
{
	if (attr->comm)
		encode_comm(out, attr, who, PERF_RECORD_MISC_COMM_EXEC, step_text(step, "name"));
}

void activity_exec(const struct step *step)
{
	ARRAY_FOR_EACH(event, &kernel.events)
		(*event)->enabled |= (*event)->attr.enable_on_exec;
	report(step, encode_exec);
}

static void encode_task(struct buffer *out, const struct perf_event_attr *attr,
			const struct record_trailer *who, const struct step *step)
{
	struct task_change change = { step_number(step, "exits") ? PERF_RECORD_EXIT :
								   PERF_RECORD_FORK,
				      0, who->pid, who->pid };

	if (attr->task)
		encode_task_change(out, attr, who, &change);
}

void activity_task(const struct step *step)
{
	report(step, encode_task);
}

static void encode_mapping(struct buffer *out, const struct perf_event_attr *attr,
			   const struct record_trailer *who, const struct step *step)
{
	struct mapped_range range = { .cpu_mode = PERF_RECORD_MISC_USER,
				      .start = step_number(step, "start"),
				      .size = step_number(step, "size"),
				      .inode = step_number(step, "inode"),
				      .prot = step_number(step, "prot"),
				      .flags = MAP_PRIVATE,
				      .path = step_text(step, "path") };

	if (attr->mmap2 && (range.prot & PROT_EXEC ? attr->mmap : attr->mmap_data))
		encode_mmap2(out, attr, who, &range);
}

void activity_mmap(const struct step *step)
{
	report(step, encode_mapping);
}

void activity_loss(const struct step *step)
{
	ARRAY_FOR_EACH(each, &kernel.events) {
		struct fake_event *event = *each;
		const uint64_t throttle[] = { kernel.now_ns, event->id, event->id };
		uint64_t dropped = step_number(step, "dropped");

		if (!event->owns_ring || event->cpu != (int32_t)step_number(step, "cpu"))
			continue;
		if (step_number(step, "throttle"))
			event_put_words(event, PERF_RECORD_THROTTLE, throttle, COUNT_OF(throttle));
		if (dropped)
			event_put_words(event, PERF_RECORD_LOST_SAMPLES, &dropped, 1);
		if (step_number(step, "collision")) {
			event->ring->aux_flags |= PERF_AUX_FLAG_COLLISION;
			ring_publish_trace(event);
		}
	}
}
