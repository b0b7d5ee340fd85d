// SPDX-License-Identifier: GPL-2.0-only
/* Finds, judges and ranks the contended lines of a recording. One thread, which starts others. */
#pragma once

#include "util/analysis/contention/judge.h"

enum ranking {
	RANK_BY_EVIDENCE, /* snoops; on a line without, the samples taken while it was contended */
	RANK_BY_HITM,
	RANK_BY_LOCAL_HITM,
	RANK_BY_REMOTE_HITM,
	RANK_BY_PEER,
	RANK_BY_CYCLES,
};

struct contention_options {
	enum ranking ranking;
	bool show_all; /* list lines that nobody contends for too */
	bool double_lines; /* take each aligned pair of lines as one */
};

/* A line that is contended or has snoops; with show_all, any that has samples. */
struct listed_line {
	struct tally_line *tally;
	const struct judgement *judgement;
	uint64_t users; /* a hash of its threads and CPUs */
};

struct contention {
	struct recording *recording;
	struct symbols *symbols;
	struct naming *naming;
	struct contention_options options;
	uint32_t line_size;
	struct recording_totals totals;
	struct tally tally;
	struct row_sites sites;
	pthread_mutex_t names_lock;
	struct judgement *judgements; /* of the tally's lines */

	/* In the order of rank. */
	size_t line_count;
	struct line_summary *summaries;
	struct listed_line *lines;
	struct line_set positions;
};

/* @recording and @symbols must outlive it. Call fini on failure too. */
bool contention_find(struct contention *contention, struct recording *recording,
		     struct symbols *symbols, const struct contention_options *options,
		     struct error *err);

/* Those of the line at @position, by time. Only the first falsely shared lines of each pool have
 * any. */
struct touch_list contention_touches(const struct contention *contention, size_t position);

/* Takes back the verdict on the line at @position. It shows once contention_rank() is called. */
void contention_drop_verdict(struct contention *contention, size_t position);

/* Lists the lines anew, so all positions change. */
void contention_rank(struct contention *contention);

/* The number that @ranking sorts by. */
uint64_t ranking_metric(enum ranking ranking, const struct line_summary *summary);

/* One more pass over the recording, for what the tally does not keep. */
struct line_scan {
	const char *stage;
	size_t state_size; /* each worker gets this many zeroed bytes */
	/* Sees each sample, and sighting, on a listed line; @line is its position. */
	void (*visit)(void *context, void *state, size_t line, const struct mem_sample *sample);
	/* Takes over and releases one worker's state, on the calling thread. */
	void (*collect)(void *context, void *state);
	void *context;
	bool other_lines_too; /* with LINE_NOT_IN_SET as their position */
};

/* For queries, which cannot fail: a failure becomes a warning. */
void contention_scan(struct contention *contention, const struct line_scan *scan);

void contention_fini(struct contention *contention);
