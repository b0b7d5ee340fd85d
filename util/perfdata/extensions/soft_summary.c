// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/extensions/soft_summary.h"

#include "util/base/scoped.h"

enum {
	VERSION = 1,
};

void soft_summary_write(struct writer *writer, const struct soft_summary *summary)
{
	SCOPED(buffer) body = { 0 };

	buffer_add_u32(&body, summary->watchpoints);
	buffer_add_u32(&body, summary->bursts);
	writer_set_extension(writer, EXTENSION_SOFT_SAMPLER, VERSION, &body);
}

bool soft_summary_read(const struct perfdata *file, struct soft_summary *summary,
		       struct notes *notes)
{
	SCOPED(buffer) body = { 0 };

	if (!extension_read(file, EXTENSION_SOFT_SAMPLER, VERSION, &body, notes))
		return false;
	struct cursor in = cursor_of(body.bytes, body.size, file->swapped);
	uint32_t state = cursor_u32(&in);

	summary->watchpoints = MIN(state, WATCHPOINTS_REFUSED);
	summary->bursts = cursor_u32(&in);
	if (in.overran)
		extension_warn_cut_short(EXTENSION_SOFT_SAMPLER, notes);
	return !in.overran;
}
