// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/buffer_budget.h"

#include <inttypes.h>

enum {
	DEFAULT_DATA_BYTES = 512 << 10,
	DEFAULT_AUX_BYTES = 4 << 20,
	SMALLEST_BYTES = 16 << 10, /* to which a buffer is shrunk */
};

static const char more_room[] = "raise ulimit -l or kernel.perf_event_mlock_kb";

uint64_t buffer_budget_total(const struct plan *plan)
{
	const struct host *host = plan->host;

	return host->online_cpus.ids.count *
	       (host->page_size + plan->buffers.data_bytes + plan->buffers.aux_bytes);
}

static uint64_t first_given(uint64_t asked, uint64_t planned, uint64_t usual)
{
	return asked ? asked : planned ? planned : usual;
}

static void set_wanted_sizes(struct plan *plan)
{
	const struct buffer_sizes *asked = &plan->request->buffers;
	struct buffer_sizes *sizes = &plan->buffers;
	size_t page = plan->host->page_size;

	sizes->data_bytes =
		MAX(page, first_given(asked->data_bytes, sizes->data_bytes, DEFAULT_DATA_BYTES));
	if (plan_trace_event(plan))
		sizes->aux_bytes = MAX(2 * page, first_given(asked->aux_bytes, sizes->aux_bytes,
							     DEFAULT_AUX_BYTES));
	else if (asked->aux_bytes)
		notes_warn(&plan->notes, "This source has no AUX buffer, so its size is ignored.");
}

/* With a trace, the data ring holds only side-band records, so it is kept the smaller one. */
static bool shrink(struct buffer_sizes *sizes, size_t page)
{
	bool data_may = sizes->data_bytes > MAX(SMALLEST_BYTES, page);
	bool aux_may = sizes->aux_bytes > MAX(SMALLEST_BYTES, 2 * page);

	if (data_may && (!aux_may || sizes->data_bytes * 2 > sizes->aux_bytes))
		sizes->data_bytes /= 2;
	else if (aux_may)
		sizes->aux_bytes /= 2;
	return data_may || aux_may;
}

bool buffer_budget_apply(struct plan *plan, struct error *err)
{
	set_wanted_sizes(plan);
	uint64_t wanted = buffer_budget_total(plan);

	while (buffer_budget_total(plan) > plan->host->lockable_bytes) {
		if (!shrink(&plan->buffers, plan->host->page_size)) {
			error_set(err,
				  "the mlock limit leaves no room for even the smallest buffers");
			return error_remedy(err, "end this user's other recordings, or %s",
					    more_room);
		}
	}
	if (buffer_budget_total(plan) < wanted)
		notes_warn(&plan->notes,
			   "The buffers are cut to %" PRIu64 " KiB for each CPU to fit the mlock "
			   "limit; if samples are lost, %s.",
			   (plan->buffers.data_bytes + plan->buffers.aux_bytes) >> 10, more_room);
	return true;
}
