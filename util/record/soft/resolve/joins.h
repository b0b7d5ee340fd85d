// SPDX-License-Identifier: GPL-2.0-only
/*
 * A tick at a branch target does not say whether the access just before it has run, so it normally
 * goes without. But a slow access there would then lose all its time, as in
 * `while (!stop) counter++` or `if (hit) counter++`. This gathers the proof that it does run.
 */
#pragma once

#include "util/base/hash.h"
#include "util/record/soft/resolve/replay.h"

/* Zeroed is empty. */
struct joins {
	struct hash_table streaks, watched;
};

/* Call for each tick. @candidate is the access before a join, or NULL. Whether to charge it. */
bool joins_believe(struct joins *joins, const struct sample_record *tick, enum join join,
		   const struct access *candidate);

void joins_note_hit(struct joins *joins, const struct sample_record *hit,
		    const struct access *access);

void joins_fini(struct joins *joins);
