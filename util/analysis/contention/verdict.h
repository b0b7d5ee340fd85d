// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads counts of pairs: whether CPUs use a line at once, and whether they then use the same bytes.
 *
 * Both tests compare pairs that are close in time with pairs that are up to twenty windows apart.
 * If two CPUs use the line at once, a pair is as likely to be close as far; if they take turns,
 * close pairs come only from the hand-overs. That ratio of densities is the lift. In the same way,
 * CPUs that share bytes meet on them as often in close pairs as in far ones, while bytes that only
 * change hands, as a job's slot does in a pool, bring meetings in far pairs alone:
 *
 *	time ->    turns             false sharing     true sharing
 *	CPU 0      aaaa....aaaa      aaaabbbbaaaa      aaaabbbbaaaa     a, b: bytes of one line
 *	CPU 1      ....bbbb....      bbbbaaaabbbb      aaaabbbbaaaa
 *
 * Over the whole run, the last two cannot be told apart. Thread-safe.
 */
#pragma once

#include "util/analysis/contention/pairs.h"
#include "util/view/findings.h"

/* Threads that do contend can hold each other off for less than this, as on a lock. */
enum {
	SHORTEST_TURN_NS = 100000
};

/* Not if there are enough pairs, nor if a wider one would hide that close ones are missing. */
bool verdict_needs_wider_window(const struct pair_counts *counts);

/* Whether more pairs, from other lines of the same kind, would change nothing. */
bool verdict_is_settled(const struct pair_counts *counts, const struct pair_search *search);

/* False also if there are no pairs. */
bool verdict_takes_turns(const struct pair_counts *counts, const struct pair_search *search);

/* The same, from so many pairs that watchpoints which met at hand-overs cannot outweigh it. */
bool verdict_surely_takes_turns(const struct pair_counts *counts, const struct pair_search *search);

/* For a timer's samples: whether enough of the window's pairs are within half a period. */
bool verdict_has_close_pairs(const struct pair_counts *counts, const struct pair_search *search);

/* Of a line that is contended. */
enum verdict verdict_of_bytes(const struct pair_counts *counts);

/*
 * Refines VERDICT_TRUE_SHARING: some threads may share bytes and never meet the others, as the
 * producers and the consumers of a queue do. @by_threads is that of the search for @counts.
 */
enum verdict verdict_of_threads(const struct pair_counts *counts,
				const struct hash_table *by_threads);
