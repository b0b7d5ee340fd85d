// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the partners that the timer misses, such as a cheap writer or a load that overwrites its
 * own pointer, with bursts of watchpoints on hot lines.
 */
#pragma once

#include "util/perfdata/extensions/soft_summary.h"
#include "util/record/soft/watch/blind_spots.h"
#include "util/record/soft/watch/burst.h"
#include "util/record/soft/watch/busy_threads.h"
#include "util/record/soft/watch/watch_hits.h"

/* Set @resolver and @driver, and zero the rest. */
struct watcher {
	struct resolver *resolver;
	struct burst_driver driver;
	struct hot_lines lines;
	struct blind_spots spots;
	struct busy_threads threads;
	ARRAY(struct watch) watches; /* of the burst that is under way */
	struct watch_hit watched; /* what the burst's hits have in common */
	struct watch_hits hits;
	unsigned hurried, hurry_until; /* counts of bursts that follow a short pause */
	uint64_t spent_ns; /* CPU time, on this burst */
	unsigned refusals; /* bursts, before any has worked */
	struct burst_result refusal; /* the last */
	struct soft_summary summary;
};

/* Gives the access that took the tick's time its presumed address, if it lacks one and has one. */
void watcher_presume(struct watcher *watcher, const struct sample_record *tick,
		     struct accesses *accesses);

void watcher_note_tick(struct watcher *watcher, const struct sample_record *tick,
		       const struct accesses *accesses);

/* Starts or ends a burst. @now_ns is the recording's time. Returns how long to wait, or 0 for ever.
 */
uint64_t watcher_advance(struct watcher *watcher, uint64_t now_ns);

/* The next hit up to @time_ns whose access is known. */
bool watcher_next_hit(struct watcher *watcher, uint64_t time_ns, struct sample_record *sample,
		      struct access *access);

/* Collects the last hits, and warns if watchpoints were wanted and not to be had. */
void watcher_finish(struct watcher *watcher, struct notes *notes);

void watcher_fini(struct watcher *watcher);
