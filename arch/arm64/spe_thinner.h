// SPDX-License-Identifier: GPL-2.0-only
/*
 * Adapts SPE's period to the load, so that a recording grows by about 2 GB a minute at most.
 *
 * The kernel cannot do that: it changes the period of one descriptor, but not of the events that
 * running threads have inherited from it. So the hardware keeps a short period, which costs little,
 * and the recorder keeps one record in N, which equals a period N times as long. N follows the
 * recent rate of all CPUs together, so that every thread is thinned alike. At 100 MB/s it is 4.
 */
#pragma once

#include "arch/arm64/spe_stream.h"
#include "util/record/plan.h"

enum {
	SPE_BYTES_PER_SECOND = 32000000 /* that are kept */
};

/* Zeroed is ready. */
struct spe_thinner {
	double recent_bytes; /* from the hardware; older bytes count for exponentially less */
	uint64_t updated_ns;
	uint64_t since_kept; /* records that have been dropped since the last one kept */
	uint64_t greatest_stride; /* the largest N so far */
	struct spe_stream stream;
	struct buffer kept;
};

/* Replaces the bytes of @piece with those to keep, which last until the next call. */
void spe_thinner_apply(struct spe_thinner *thinner, struct aux_piece *piece, uint64_t now_ns);

void spe_thinner_fini(struct spe_thinner *thinner);

/* Has the plan's trace thinned, with a warning at the end if it came to that. */
void spe_thinner_plan(struct plan *plan);
