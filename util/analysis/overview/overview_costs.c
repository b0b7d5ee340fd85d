// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "util/analysis/overview/overview_parts.h"
#include "util/base/scoped.h"
#include "util/perfdata/extensions/overhead.h"

/* People see it only if it happened. */
static void add_mishap(struct overview *overview, const char *key, const char *label,
		       uint64_t count)
{
	overview_add(overview, key, count ? label : NULL, cell_count(count));
}

static void add_loss(struct overview *overview, const struct loss *loss)
{
	overview_begin(overview, "loss", "Loss", NULL, 0);
	overview_add(overview, "lost_records", "lost records", cell_count(loss->lost_records));
	overview_add(overview, "lost_samples", "lost samples", cell_count(loss->lost_samples));
	overview_add(overview, "throttles", "throttles", cell_count(loss->throttles));
	add_mishap(overview, "aux_truncated", "AUX truncations", loss->aux_truncated);
	add_mishap(overview, "aux_partial", "AUX gaps", loss->aux_partial);
	add_mishap(overview, "aux_collisions", "AUX collisions", loss->aux_collisions);
}

static void add_overhead(struct overview *overview, const struct overhead *overhead)
{
	static const char *const methods[] = {
		[COST_ESTIMATED] = "estimated", [COST_MEASURED] = "measured"
	};
	double share = overhead_kernel_share(overhead);

	overview_begin(overview, "overhead", "Overhead", NULL, 0);
	overview_add_duration(overview, "elapsed_ns", "sampled for", overhead->elapsed_ns);
	overview_add_duration(overview, "watched_ns", "CPU time watched", overhead->watched_ns);
	overview_add_duration(overview, "recorder_ns", "recorder CPU time", overhead->recorder_ns);
	overview_add_duration(overview, "kernel_ns", "kernel CPU time", overhead->kernel_ns);
	overview_add(overview, "kernel_share", "kernel share",
		     isnan(share) ? cell_text(NULL) : cell_share(share));
	overview_add(overview, "method", "kernel time is", cell_text(methods[overhead->method]));
	overview_add(overview, "samples", "samples taken", cell_count(overhead->samples));
	add_mishap(overview, "filtered", "filtered out", overhead->filtered);
	add_mishap(overview, "lost", "lost", overhead->lost);
	add_mishap(overview, "throttles", "throttles", overhead->throttles);
}

static void add_aux_usage(struct overview *overview, const struct overhead *overhead)
{
	static const struct column columns[] = {
		{ "cpu", "CPU" },
		{ "bytes", "Bytes" },
		{ "truncations", "Truncations" },
		{ "collisions", "Collisions" },
	};

	overview_begin(overview, "aux_buffers", "AUX buffers", columns, COUNT_OF(columns));
	ARRAY_FOR_EACH(usage, &overhead->aux)
		overview_add_row(
			overview,
			(struct cell[]){ usage->cpu < 0 ? cell_text(NULL) : cell_count(usage->cpu),
					 cell_count(usage->bytes), cell_count(usage->truncations),
					 cell_count(usage->collisions) });
}

void overview_add_costs(struct overview *overview, const struct recording *recording)
{
	SCOPED(overhead) overhead = { 0 };

	add_loss(overview, &recording->machine.loss);
	if (overhead_read(&overhead, &recording->file, recording->notes)) {
		add_overhead(overview, &overhead);
		overhead_describe(&overhead, recording->notes);
	} else {
		overview_begin(overview, "overhead", NULL, NULL, 0);
	}
	add_aux_usage(overview, &overhead);
}
