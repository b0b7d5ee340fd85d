// SPDX-License-Identifier: GPL-2.0-only
/* How long work tells its caller where it is, and learns that it should stop. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
	/* Called often, and only on the thread that started the work. False asks to stop. */
	bool (*update)(void *context, const char *stage, uint64_t done, uint64_t total);
	void *context;
};

/* @progress may be NULL. @total is 0 where it is unknown. */
static inline bool progress_update(const struct progress *progress, const char *stage,
				   uint64_t done, uint64_t total)
{
	return !progress || !progress->update ||
	       progress->update(progress->context, stage, done, total);
}
