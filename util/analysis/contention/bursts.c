// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/bursts.h"

#include "util/perfdata/extensions/soft_summary.h"

/*
 * A burst arms all its threads together, and each watchpoint stops after a few hits. So threads
 * that use the line all the time get their hits at once and in quick succession; one whose turn
 * comes later, or that seldom uses the line, does not. Arming interrupts the threads, and keeps the
 * one on the recorder's CPU waiting, so its hits may begin only when the others' are over.
 */
enum {
	AT_ONCE_NS = 100000,
	/* Moving a line takes about 100 ns, so a rarer access than this costs well under 1%. */
	MAX_GAP_NS = 20000,
	DEAREST_TRAP_NS = 25000,
	MIN_HITS = 3,
	MIN_BURSTS = 3,
	MAX_THREADS = 16,
};

struct thread_hits {
	struct touch first;
	uint64_t last_ns, longest_gap_ns;
	unsigned count;
	bool writes;
};

struct burst_hits {
	struct thread_hits threads[MAX_THREADS];
	size_t thread_count;
	uint64_t last_ns;
	uint64_t trap_ns; /* the least gap between a thread's hits: it differs between machines */
};

struct burst_score {
	uint64_t met; /* bursts in which two threads conflicted */
	uint64_t proving, proving_hits;
};

static void add_hit(struct burst_hits *burst, const struct touch *hit)
{
	size_t at = 0;

	while (at < burst->thread_count && burst->threads[at].first.tid != hit->tid)
		at++;
	burst->last_ns = hit->time_ns;
	if (at == MAX_THREADS)
		return;
	if (at == burst->thread_count) {
		burst->threads[burst->thread_count++] = (struct thread_hits){ *hit };
	} else {
		uint64_t gap_ns = hit->time_ns - burst->threads[at].last_ns;

		burst->trap_ns = MIN(burst->trap_ns, gap_ns);
		burst->threads[at].longest_gap_ns = MAX(burst->threads[at].longest_gap_ns, gap_ns);
	}
	burst->threads[at].last_ns = hit->time_ns;
	burst->threads[at].count++;
	burst->threads[at].writes |= hit->writes;
}

/*
 * A gap holds the trap itself, and may hold the interrupt that arms another slot. One of them may
 * also hold the arming of the other threads, so the longest is left out, up to a point.
 */
static bool is_frequent(const struct burst_hits *burst, const struct thread_hits *thread)
{
	return thread->count >= MIN_HITS &&
	       thread->last_ns - thread->first.time_ns - MIN(thread->longest_gap_ns, AT_ONCE_NS) <=
		       (thread->count - 2) * (MAX_GAP_NS + 2 * burst->trap_ns);
}

static void score_burst(struct burst_hits *burst, struct burst_score *score)
{
	const struct thread_hits *end = burst->threads + burst->thread_count;
	uint64_t hits = 0;
	bool met = false;

	for (const struct thread_hits *a = burst->threads; a < end; a++) {
		for (const struct thread_hits *b = a + 1; b < end; b++) {
			if ((!a->writes && !b->writes) || a->first.cpu == b->first.cpu)
				continue;
			met = true;
			if (is_frequent(burst, a) && is_frequent(burst, b) &&
			    b->first.time_ns <= a->last_ns + AT_ONCE_NS)
				hits = MAX(hits, a->count + b->count);
		}
	}
	score->met += met;
	score->proving += hits > 0;
	score->proving_hits += hits;
	burst->thread_count = 0;
	burst->trap_ns = DEAREST_TRAP_NS;
}

struct burst_proof bursts_prove(struct touch_list touches)
{
	struct burst_hits burst = { .trap_ns = DEAREST_TRAP_NS };
	struct burst_score score = { 0 };

	for (size_t i = 0; i < touches.count; i++) {
		const struct touch *touch = &touches.items[i];

		if (touch->role != ROLE_WATCHPOINT)
			continue;
		if (touch->time_ns - burst.last_ns > BETWEEN_BURSTS_NS)
			score_burst(&burst, &score);
		add_hit(&burst, touch);
	}
	score_burst(&burst, &score);
	if (score.proving < MIN_BURSTS || 2 * score.proving < score.met)
		return (struct burst_proof){ 0 };
	return (struct burst_proof){ score.proving_hits, (double)score.proving / score.met };
}
