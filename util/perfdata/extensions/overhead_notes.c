// SPDX-License-Identifier: GPL-2.0-only
/* The overhead in words. */
#include <inttypes.h>
#include <math.h>

#include "util/base/scoped.h"
#include "util/perfdata/extensions/overhead.h"

static const double high_loss = 0.01, high_kernel_share = 0.1;

static const char sample_less[] = "sample less often, with a lower -F or a larger -c";

static void add_amounts(struct buffer *text, const struct overhead *overhead)
{
	if (overhead->aux.count)
		buffer_printf(text, "%.2f MB of trace", overhead_aux_total(overhead).bytes / 1e6);
	else
		buffer_printf(text, "%" PRIu64 " samples", overhead->samples);
	buffer_printf(text, " in %.2f s (", overhead->elapsed_ns / 1e9);
	if (overhead->filtered)
		buffer_printf(text, "%" PRIu64 " filtered out, ", overhead->filtered);
	buffer_printf(text, "%" PRIu64 " lost, %" PRIu64 " throttles)", overhead->lost,
		      overhead->throttles);
}

static void describe_cost(const struct overhead *overhead, struct notes *notes)
{
	SCOPED(buffer) text = { 0 };
	double share = overhead_kernel_share(overhead);

	add_amounts(&text, overhead);
	buffer_printf(&text, " cost the recorder %.0f ms of CPU time", overhead->recorder_ns / 1e6);
	if (!isnan(share))
		buffer_printf(&text, " and the kernel %.1f%% of the run (%s)", 100 * share,
			      overhead->method == COST_MEASURED ? "measured" : "an estimate");
	notes_remark(notes, "Taking %s.", buffer_text(&text));
	if (share >= high_kernel_share)
		notes_warn(notes,
			   "Sampling took enough of the run that it may behave differently: %s.",
			   sample_less);
}

static void describe_loss(const struct overhead *overhead, struct notes *notes)
{
	double offered = (double)overhead->samples + (double)overhead->lost;

	if (overhead->lost && overhead->lost >= high_loss * offered)
		notes_warn(notes,
			   "%" PRIu64 " records were lost to full buffers: "
			   "enlarge them with -m, or %s.",
			   overhead->lost, sample_less);
	if (overhead->throttles && overhead->throttles >= high_loss * offered)
		notes_warn(notes, "The kernel paused sampling %" PRIu64 " times: %s.",
			   overhead->throttles, sample_less);
}

static void list_cpus(struct buffer *text, const struct overhead *overhead, size_t counter)
{
	SCOPED(id_set) cpus = { 0 };

	ARRAY_FOR_EACH(usage, &overhead->aux)
		if (load_u64((const uint8_t *)usage + counter) && usage->cpu >= 0 &&
		    usage->cpu < CPU_LIMIT)
			id_set_add(&cpus, usage->cpu);
	if (cpus.ids.count)
		buffer_add_text(text, ", on CPU ");
	id_list_format(text, cpus.ids.items, cpus.ids.count);
}

static void describe_aux(const struct overhead *overhead, struct notes *notes)
{
	struct aux_usage total = overhead_aux_total(overhead);
	SCOPED(buffer) truncated = { 0 };
	SCOPED(buffer) collided = { 0 };

	list_cpus(&truncated, overhead, offsetof(struct aux_usage, truncations));
	list_cpus(&collided, overhead, offsetof(struct aux_usage, collisions));
	if (total.truncations)
		notes_warn(notes,
			   "The trace has gaps where its buffer filled up (%" PRIu64 "%s): "
			   "enlarge it with -m ,SIZE or sample less often with a larger -c.",
			   total.truncations, buffer_text(&truncated));
	if (total.collisions)
		notes_remark(notes,
			     "Samples collided in %" PRIu64 " stretches of the trace%s, "
			     "which hides accesses that follow slow ones; a larger -c avoids it.",
			     total.collisions, buffer_text(&collided));
}

void overhead_describe(const struct overhead *overhead, struct notes *notes)
{
	describe_cost(overhead, notes);
	describe_loss(overhead, notes);
	describe_aux(overhead, notes);
}
