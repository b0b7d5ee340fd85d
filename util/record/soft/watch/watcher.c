// SPDX-License-Identifier: GPL-2.0-only
/*
 * The timer shows where time goes, so it sees a slow reader of a line but not the cheap writer that
 * makes it slow. The watcher takes the hottest line whose partner is unknown, and for a moment puts
 * watchpoints on it in the threads that are busy: on the word that the known thread uses, and on
 * half of the line in each of the others.
 *
 *     ticks    thread 11 reads bytes 0-7, again and again; thread 12 is busy elsewhere
 *     burst 1  thread 12 watches bytes 32-63: nothing
 *     burst 2  thread 12 watches bytes 0-31: it writes bytes 8-15, while 11 reads
 *     burst 3  the same again, and soon, since a report wants several bursts as proof
 */
#include "util/record/soft/watch/watcher.h"

#include <assert.h>

#include "util/base/clock.h"
#include "util/record/soft/resolve/attribution.h"

enum {
	BURST_OVERDUE_NS = 3000000, /* between looks at a burst that has not ended */
	SHORTEST_PAUSE_NS = 20000000,
	PAUSE_PER_NS_SPENT = 100, /* bursts take at most 1% of one CPU */
	/* A short run must have its proof before it ends, so some bursts follow more quickly. */
	HURRIED_PAUSE_NS = 8000000,
	HURRIED_AT_START = 8,
	HURRIED_PER_MEETING = 4,
	MAX_HURRIED = 64,
	BURSTS_PER_SEARCH = 3, /* the others return to where a partner was found */
	MAX_PARTNERS = MAX_BURST_THREADS - 1,
	MAX_REFUSALS = 8,
	WORD_BYTES = 8,
};

_Static_assert((int)HURRIED_PAUSE_NS > (int)BETWEEN_BURSTS_NS,
	       "reports tell bursts apart by pauses");

void watcher_presume(struct watcher *watcher, const struct sample_record *tick,
		     struct accesses *accesses)
{
	const struct access *blamed = attribution_blame(accesses);

	if (watcher->summary.watchpoints != WATCHPOINTS_ON || !blamed || blamed->addr ||
	    blamed->in_frame || blamed->repeats)
		return;
	/* A probe finds only an instruction's main access. */
	if (blamed > accesses->items && blamed[-1].ip == blamed->ip)
		return;
	struct access *access = &accesses->items[blamed - accesses->items];

	access->addr = blind_spots_note_tick(&watcher->spots, tick, access);
	access->presumed = access->addr;
}

void watcher_note_tick(struct watcher *watcher, const struct sample_record *tick,
		       const struct accesses *accesses)
{
	const struct access *charged = attribution_charge(accesses);

	if (watcher->summary.watchpoints != WATCHPOINTS_ON)
		return;
	busy_threads_note(&watcher->threads, tick->pid, tick->tid, tick->time_ns);
	if (charged && !charged->in_frame)
		hot_lines_note(&watcher->lines,
			       processes_get(&watcher->resolver->processes, tick->pid), tick,
			       charged, accesses);
}

static uint64_t line_address(struct watcher *watcher, const struct busy_thread *thread)
{
	return watch_key_address(&watcher->watched.line,
				 processes_get(&watcher->resolver->processes, thread->pid));
}

/*
 * A thread's slots cover only part of the line: that in which the timer saw it, or else the next
 * part at each turn.
 */
static unsigned part_to_watch(const struct watcher *watcher, const struct line_heat *heat,
			      int32_t tid)
{
	unsigned part_bytes = SLOTS_PER_THREAD * watcher->watched.slot_bytes;

	if (tid == heat->other_tid)
		return heat->other_offset - heat->other_offset % part_bytes;
	return (watcher->watched.turn + tid) * part_bytes % WATCHED_LINE_BYTES;
}

static void watch_partners(struct watcher *watcher, const struct line_heat *heat)
{
	struct watch watch = { .slots = SLOTS_PER_THREAD,
			       .slot_bytes = watcher->watched.slot_bytes,
			       .kind = heat->written ? WATCH_ACCESSES : WATCH_WRITES };

	HASH_FOR_EACH(thread, &watcher->threads.table, struct busy_thread) {
		uint64_t line = thread->tid == heat->tid ? 0 : line_address(watcher, thread);

		watch.tid = thread->tid;
		watch.addr = line + part_to_watch(watcher, heat, thread->tid);
		if (line && watcher->watches.count < MAX_PARTNERS)
			ARRAY_PUSH(&watcher->watches, watch);
	}
}

/* Its hits show that it was using the line at the same moment as the partner. */
static void watch_known_user(struct watcher *watcher, const struct line_heat *heat)
{
	const struct busy_thread *thread = busy_threads_find(&watcher->threads, heat->tid);
	uint64_t line = thread ? line_address(watcher, thread) : 0;
	unsigned slot_bytes = watcher->watched.slot_bytes;

	if (line)
		ARRAY_PUSH(&watcher->watches,
			   (struct watch){ .tid = heat->tid,
					   .addr = line + heat->offset - heat->offset % slot_bytes,
					   .slots = 1,
					   .slot_bytes = slot_bytes });
}

static bool watch_line(struct watcher *watcher, uint64_t now_ns)
{
	struct line_heat heat;

	if (!hot_lines_choose(&watcher->lines, now_ns, &heat)) {
		busy_threads_shuffle(&watcher->threads, 0);
		return false;
	}
	const struct line_history *history = hot_lines_history(&watcher->lines, &heat.key);
	bool returning = line_history_is_proving(history) ||
			 (history->partner_tid && history->bursts % BURSTS_PER_SEARCH);

	watcher->watched.probe = false;
	watcher->watched.line = heat.key;
	watcher->watched.turn = returning ? history->partner_turn : history->bursts;
	watcher->watched.known_tid = heat.tid;
	watcher->watched.slot_bytes = history->slot_bytes ? history->slot_bytes : WORD_BYTES;
	busy_threads_shuffle(&watcher->threads, history->partner_tid);
	watch_partners(watcher, &heat);
	if (watcher->watches.count)
		watch_known_user(watcher, &heat);
	return watcher->watches.count;
}

static bool probe_blind_spots(struct watcher *watcher, uint64_t now_ns)
{
	struct blind_spot_key spots[MAX_PARTNERS];
	size_t count = blind_spots_choose(&watcher->spots, now_ns, spots, COUNT_OF(spots));

	watcher->watched.probe = true;
	for (size_t i = 0; i < count && watcher->threads.table.count > 1; i++)
		ARRAY_PUSH(&watcher->watches, (struct watch){ .tid = spots[i].tid,
							      .addr = spots[i].ip,
							      .slots = 1,
							      .slot_bytes = sizeof(long),
							      .kind = WATCH_INSTRUCTION });
	return watcher->watches.count;
}

/* Lines and blind spots take turns while there are both. */
static bool start_burst(struct watcher *watcher, uint64_t now_ns)
{
	bool wanted = watcher->watched.probe ?
			      watch_line(watcher, now_ns) || probe_blind_spots(watcher, now_ns) :
			      probe_blind_spots(watcher, now_ns) || watch_line(watcher, now_ns);

	assert(watcher->watches.count <= MAX_BURST_THREADS);
	if (wanted)
		watcher->driver.start(watcher->driver.self, watcher->watches.items,
				      watcher->watches.count);
	return wanted;
}

static void keep_hit(void *context, const void *record, size_t size)
{
	struct watcher *watcher = context;
	struct watch_hit hit = watcher->watched;
	struct sample_record sample;

	if (!burst_parse_hit(watcher->resolver->set, record, size, &sample))
		return;
	if (!hit.probe && sample.tid != hit.known_tid)
		watcher->hurry_until = MIN(watcher->hurried + HURRIED_PER_MEETING, MAX_HURRIED);
	hit.time_ns = sample.time_ns;
	hit.size = size;
	watch_hits_add(&watcher->hits, hit, record);
}

/* Once a burst has worked, refusals are taken to be passing. */
static void count_burst(struct watcher *watcher, const struct burst_result *result)
{
	watcher->summary.bursts += result->armed;
	if (!result->errnum || watcher->watched.probe)
		return;
	watcher->refusal = *result;
	if (!watcher->summary.bursts && ++watcher->refusals == MAX_REFUSALS)
		watcher->summary.watchpoints = WATCHPOINTS_REFUSED;
}

/* Returns how long to wait. */
static uint64_t end_burst(struct watcher *watcher)
{
	uint64_t began_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct burst_result result;

	if (!watcher->driver.end(watcher->driver.self, keep_hit, watcher, &result))
		return BURST_OVERDUE_NS;
	watcher->watches.count = 0;
	count_burst(watcher, &result);
	if (watcher->hurried < MAX(watcher->hurry_until, HURRIED_AT_START)) {
		watcher->hurried++;
		return HURRIED_PAUSE_NS;
	}
	watcher->spent_ns += result.spent_ns + clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;
	return MAX(watcher->spent_ns * PAUSE_PER_NS_SPENT, SHORTEST_PAUSE_NS);
}

uint64_t watcher_advance(struct watcher *watcher, uint64_t now_ns)
{
	uint64_t began_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	if (watcher->summary.watchpoints != WATCHPOINTS_ON)
		return 0;
	if (watcher->watches.count)
		return end_burst(watcher);
	if (!start_burst(watcher, now_ns))
		return SHORTEST_PAUSE_NS;
	watcher->spent_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;
	return BURST_NS;
}

bool watcher_next_hit(struct watcher *watcher, uint64_t time_ns, struct sample_record *sample,
		      struct access *access)
{
	struct watch_hit hit;

	while (watch_hits_take(&watcher->hits, time_ns, &hit)) {
		if (!burst_parse_hit(watcher->resolver->set,
				     watcher->hits.records.bytes + hit.offset, hit.size, sample))
			continue;
		if (hit.probe)
			blind_spots_note_probe(&watcher->spots, sample,
					       watch_probe_trace(sample, watcher->resolver));
		if (hit.probe || !watch_hit_trace(&hit, sample, watcher->resolver, access))
			continue;
		struct line_history *history = hot_lines_history(&watcher->lines, &hit.line);

		if (sample->tid != hit.known_tid) {
			history->partner_tid = sample->tid;
			history->partner_hits++;
			history->partner_turn = hit.turn;
		}
		if (access->addr)
			return true;
		/* Narrower slots will tell which bytes it is. */
		history->slot_bytes = access->size & -access->size;
	}
	return false;
}

void watcher_finish(struct watcher *watcher, struct notes *notes)
{
	static const char missed[] = "so a writer that takes little time may be missed";
	const struct burst_result *refusal = &watcher->refusal;

	if (watcher->watches.count)
		end_burst(watcher);
	if (watcher->refusals && !watcher->summary.bursts)
		watcher->summary.watchpoints = WATCHPOINTS_REFUSED;
	if (refusal->lacked_memory)
		notes_warn(
			notes,
			"The mlock limit left no room for %s watchpoints, %s: raise ulimit -l, or give less to -m.",
			watcher->summary.bursts ? "some" : "any", missed);
	else if (watcher->summary.watchpoints == WATCHPOINTS_REFUSED)
		notes_warn(notes, "The kernel refused watchpoints (%s), %s.",
			   strerror(refusal->errnum), missed);
}

void watcher_fini(struct watcher *watcher)
{
	if (watcher->driver.free)
		watcher->driver.free(watcher->driver.self);
	ARRAY_FREE(&watcher->watches);
	watch_hits_fini(&watcher->hits);
	busy_threads_fini(&watcher->threads);
	blind_spots_fini(&watcher->spots);
	hot_lines_fini(&watcher->lines);
}
