// SPDX-License-Identifier: GPL-2.0-only
/* Chooses which cache line to watch: one that takes time while no partner of it is known. */
#pragma once

#include "util/record/soft/resolve/processes.h"
#include "util/record/soft/resolve/replay.h"

enum {
	WATCHED_LINE_BYTES = 64,
};

/* Private memory: the address space and the address. Shared memory: the file and the offset. */
struct watch_key {
	uint64_t device, object, offset;
};

/* What the timer saw of a line since the last choice. */
struct line_heat {
	struct watch_key key;
	unsigned ticks;
	unsigned pairs; /* ticks that came within a period of another thread's */
	bool written;
	bool unproven; /* some ticks are no evidence: they came at a join, or were presumed */
	int32_t other_tid; /* the thread that was seen before @tid, or 0 */
	unsigned other_offset;
	/* Of the last tick. */
	int32_t tid;
	unsigned offset;
	uint64_t time_ns;
};

/* What the bursts on a line have shown. */
struct line_history {
	struct watch_key key;
	unsigned bursts;
	uint64_t rests_until_ns;
	uint64_t partner_hits;
	int32_t partner_tid; /* of the last hit, or 0 */
	unsigned partner_turn; /* which brought that hit */
	uint8_t slot_bytes; /* 0 until a hit needs narrower watchpoints than words */
};

/* Zeroed is empty. */
struct hot_lines {
	struct hash_table heat, history;
};

struct watch_key watch_key_of(const struct process *process, uint64_t addr);
/* Where @process sees the line, or 0 if it does not. */
uint64_t watch_key_address(const struct watch_key *key, const struct process *process);

void hot_lines_note(struct hot_lines *lines, const struct process *process,
		    const struct sample_record *tick, const struct access *charged,
		    const struct accesses *accesses);

/* Also starts the count afresh. False if no line is worth a burst now. */
bool hot_lines_choose(struct hot_lines *lines, uint64_t now_ns, struct line_heat *chosen);

/* Lasts until the next call. */
struct line_history *hot_lines_history(struct hot_lines *lines, const struct watch_key *key);

/* A partner has been met, but not yet often enough. */
bool line_history_is_proving(const struct line_history *history);

void hot_lines_fini(struct hot_lines *lines);
