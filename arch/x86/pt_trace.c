// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/pt_trace.h"

#include "util/sample/source.h"

/* Older recorders wrote fewer words; the missing ones read as 0. */
static struct pt_rates take_rates(struct cursor *info, uint64_t config)
{
	enum {
		WORDS_BEFORE_MTC_PERIOD = 6
	};
	struct pt_rates rates = { 0 };

	cursor_take(info, WORDS_BEFORE_MTC_PERIOD, 8);
	uint64_t period_mask = cursor_u64(info);

	if (period_mask)
		rates.mtc_shift = (config & period_mask) >> __builtin_ctzll(period_mask) & 15;
	rates.tsc_ticks = cursor_u64(info);
	rates.crystal_ticks = cursor_u64(info);
	cursor_u64(info);
	rates.tsc_ratio = cursor_u64(info);
	return rates;
}

static void add_output(struct pt_trace *trace, size_t position, const struct aux_setup *setup)
{
	const struct perfdata *file = setup->machine->file;
	const struct event *event = &file->events.list.items[position];

	trace->formats[position] = pebs_format_of(&event->attr, file->features.cpuid);
	if (!trace->output_count++)
		trace->first_output = position;
	if (!trace->kinds || !event_has_memory_samples(event))
		return;
	*setup->source = SOURCE_PT;
	if (!trace->formats[position].core)
		notes_remark(
			setup->notes,
			"The samples of %s have no cache level: memprof knows none for this event "
			"in a PT trace of this CPU.",
			event->name);
}

static void warn_of_gaps(const struct pt_trace *trace, const struct aux_setup *setup)
{
	if (!trace->output_count)
		notes_warn(setup->notes,
			   "This Intel PT trace has no PEBS blocks, as no event was recorded with "
			   "aux-output; memprof does not decode its control flow.");
	else if (!trace->origin.clock.known && !setup->itrace->timeless)
		notes_warn(
			setup->notes,
			"Nothing converts the Intel PT timestamps, so samples have no time and are "
			"matched against the final mappings.");
	if (trace->output_count > 1 && !trace->bindings.list.count)
		notes_warn(setup->notes,
			   "The recording does not say which event each PEBS block is from, so all "
			   "count as %s.",
			   setup->events->list.items[trace->first_output].name);
}

void *pt_trace_open(const struct aux_setup *setup, struct error *err UNUSED)
{
	const struct perfdata *file = setup->machine->file;
	struct pt_trace *trace = xcalloc(1, sizeof(*trace));
	struct cursor info = setup->info;

	trace_origin_init(&trace->origin, setup, &info);
	trace->rates = take_rates(&info, trace->origin.event->attr.config);
	trace->kinds = setup->itrace->kinds & (ITRACE_AUX_OUTPUT | ITRACE_MEMORY);
	trace->formats = xcalloc(file->events.list.count, sizeof(*trace->formats));
	for (size_t i = 0; i < file->events.list.count; i++)
		if (file->events.list.items[i].attr.aux_output)
			add_output(trace, i, setup);
	if (trace->output_count > 1)
		pt_bindings_init(&trace->bindings, file, setup->index);
	if (trace->kinds)
		warn_of_gaps(trace, setup);
	if (!trace->output_count)
		trace->kinds = 0;
	return trace;
}

void pt_trace_close(void *trace)
{
	pt_bindings_fini(&((struct pt_trace *)trace)->bindings);
	free(((struct pt_trace *)trace)->formats);
	free(trace);
}
