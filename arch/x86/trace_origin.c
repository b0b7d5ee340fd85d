// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/trace_origin.h"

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
