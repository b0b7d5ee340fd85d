// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/trace_origin.h"

#include "util/base/scoped.h"
#include "util/perfdata/event_name.h"

static struct trace_clock take_clock(struct cursor *info)
{
	uint64_t shift = cursor_u64(info), mult = cursor_u64(info), zero = cursor_u64(info);
	bool valid = cursor_u64(info) && mult && shift < 64;

	return (struct trace_clock){
		.known = valid, .shift = shift % 64, .mult = mult, .zero = zero
	};
}

static bool is_32_bit(const char *arch)
{
	return arch && arch[0] == 'i' && strstr(arch, "86");
}

void trace_origin_init(struct trace_origin *origin, const struct aux_setup *setup,
		       struct cursor *info)
{
	const struct perfdata *file = setup->machine->file;

	origin->machine = setup->machine;
	origin->event = events_find_type(&file->events, cursor_u64(info));
	origin->clock = take_clock(info);
	if (!origin->clock.known)
		origin->clock = setup->machine->clock;
	origin->clock.known &= !setup->itrace->timeless;
	origin->kernel_start = is_32_bit(file->features.arch) ? 0xc0000000 : UINT64_C(1) << 63;
}

uint16_t trace_origin_add_event(const struct trace_origin *origin, struct events *events,
				struct perf_event_attr attr)
{
	const struct perf_event_attr *traced = &origin->event->attr;
	uint64_t id = event_made_up_id(origin->event) + events->list.count -
		      origin->machine->file->events.list.count;

	attr.type = PERF_TYPE_HARDWARE;
	attr.size = PERF_ATTR_SIZE_VER7;
	attr.sample_type |=
		PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD;
	attr.exclude_user = traced->exclude_user;
	attr.exclude_kernel = traced->exclude_kernel;
	attr.exclude_hv = traced->exclude_hv;
	attr.exclude_host = traced->exclude_host;
	attr.exclude_guest = traced->exclude_guest;
	attr.sample_id_all = traced->sample_id_all;
	SCOPED_FREE char *name = event_name_default(&attr);

	return events_add(events, &attr, name, &id, 1);
}

uint64_t trace_origin_time_ns(const struct trace_origin *origin, uint64_t ticks)
{
	return ticks && origin->clock.known ? trace_clock_ns(&origin->clock, ticks) : TIME_UNKNOWN;
}

int32_t trace_origin_thread(const struct trace_origin *origin, const struct aux_chunk *chunk,
			    uint64_t time_ns)
{
	if (time_ns == TIME_UNKNOWN || chunk->cpu < 0)
		return chunk->tid;
	const struct cpu_switch *running =
		switches_find(&origin->machine->switches, chunk->cpu, time_ns, NULL);

	return running ? running->tid : chunk->tid;
}
