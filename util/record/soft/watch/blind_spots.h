// SPDX-License-Identifier: GPL-2.0-only
/*
 * Instructions that take time while the timer cannot trace their address, such as a load that
 * overwrites its own pointer. A breakpoint on one shows the registers before it runs. If a thread
 * uses one address there whenever it is probed, its ticks there are presumed to be on that address.
 */
#pragma once

#include "util/base/hash.h"
#include "util/perfdata/sample_record.h"
#include "util/record/soft/resolve/replay.h"

struct blind_spot_key {
	uint64_t ip, tid;
};

/* Zeroed is empty. */
struct blind_spots {
	struct hash_table heat; /* since the last choice */
	struct hash_table history;
};

/* Returns the presumed address of @untraced, which took the tick's time, or 0. */
uint64_t blind_spots_note_tick(struct blind_spots *spots, const struct sample_record *tick,
			       const struct access *untraced);

/* Fills in up to @most that are due for a probe, and returns how many. */
size_t blind_spots_choose(struct blind_spots *spots, uint64_t now_ns, struct blind_spot_key *chosen,
			  size_t most);

/* @addr is 0 if even the probe could not tell. */
void blind_spots_note_probe(struct blind_spots *spots, const struct sample_record *hit,
			    uint64_t addr);

void blind_spots_fini(struct blind_spots *spots);
