// SPDX-License-Identifier: GPL-2.0-only
/*
 * The scale is the working time: running, waiting for a lock, or waiting for a CPU. An idle thread
 * is no problem, so other waiting is left out.
 *
 * Waiting for a CPU is charged to what fills the CPUs. Take four threads on two CPUs that spend 80%
 * of their running time on a falsely shared line. Half their working time is spent in the queue,
 * but 80% of that is the line's fault too: false sharing gets 80%, and too few CPUs 10%.
 */
#include "util/analysis/time/summary.h"

#include <inttypes.h>

#include "util/analysis/time/locks.h"
#include "util/analysis/time/page_faults.h"
#include "util/base/clock.h"
#include "util/base/scoped.h"

/* The share of the working time from which each counts as a cause. */
static const double least_shares[CAUSE_COUNT] = {
	[CAUSE_FALSE_SHARING] = 0.05, [CAUSE_TRUE_SHARING] = 0.1,  [CAUSE_LOCK_WAITS] = 0.1,
	[CAUSE_PAGE_FAULTS] = 0.25,   [CAUSE_TOO_FEW_CPUS] = 0.25,
};

/* A nearly idle server's few waits are a large share of little. On average, this many must wait. */
static const double least_waiting_threads = 0.15;

enum {
	LEAST_LOCK_POLLS = 5
};

static int compare_splits(const void *left, const void *right)
{
	const struct time_split *a = left, *b = right;
	int order = COMPARE(time_split_working(b), time_split_working(a));

	order = order ? order : strcmp(a->name, b->name);
	return order ? order : COMPARE(a->tid, b->tid);
}

struct pool_entry {
	uint64_t key; /* a hash of the name */
	struct time_split split;
};

static void list_threads(struct summary_view *view, struct thread_account *account)
{
	size_t count = account->times.threads.count;
	struct time_split *threads = ARENA_NEW(&account->arena, struct time_split, count + 1);
	SCOPED(hash_table) by_name = { 0 };

	for (size_t i = 0; i < count; i++) {
		const char *name = thread_pool_name(&account->threads[i], &account->arena);
		uint64_t key = hash_bytes(name, strlen(name));
		struct time_split *pool = &HASH_INSERT(&by_name, struct pool_entry, &key)->split;

		threads[i] = account->threads[i];
		pool->name = name;
		time_split_add(pool, &threads[i]);
	}
	struct time_split *pools = ARENA_NEW(&account->arena, struct time_split, by_name.count + 1);

	HASH_FOR_EACH(entry, &by_name, struct pool_entry)
		pools[view->pool_count++] = entry->split;
	qsort(threads, count, sizeof(*threads), compare_splits);
	qsort(pools, view->pool_count, sizeof(*pools), compare_splits);
	view->threads = threads;
	view->thread_count = count;
	view->pools = pools;
}

static void add_sharing(double shares[CAUSE_COUNT], const struct findings *findings,
			double user_share)
{
	for (size_t i = 0; findings && i < findings->line_count; i++) {
		enum verdict verdict = findings->lines[i].verdict;
		double share = findings->lines[i].contended_share * user_share;

		if (verdict_has_false_sharing(verdict))
			shares[CAUSE_FALSE_SHARING] += share;
		else if (verdict == VERDICT_TRUE_SHARING)
			shares[CAUSE_TRUE_SHARING] += share;
	}
}

static uint64_t lock_polls(const struct lock_view *locks)
{
	uint64_t polls = 0;

	for (size_t i = 0; i < locks->lock_count; i++)
		polls += locks->locks[i].polls;
	return polls;
}

static void weigh_causes(double shares[CAUSE_COUNT], const struct summary_view *view,
			 const struct findings *findings)
{
	const double *seconds = view->all.seconds;
	double working = time_split_working(&view->all), cpu = time_split_cpu(&view->all);
	double least_wait = least_waiting_threads * view->elapsed_seconds, explained = 0;

	if (!view->has_times)
		add_sharing(shares, findings, 1);
	if (working < LEAST_WORKING_SECONDS || cpu <= 0)
		return;
	add_sharing(shares, findings, seconds[STATE_USER] / cpu);
	shares[CAUSE_PAGE_FAULTS] = view->faults.kernel_seconds / cpu;
	for (int kind = 0; kind < CAUSE_COUNT; kind++) {
		explained += shares[kind] >= least_shares[kind] ? shares[kind] : 0;
		shares[kind] *= (cpu + seconds[STATE_RUNNABLE]) / working;
	}
	if (seconds[STATE_RUNNABLE] >= least_wait)
		shares[CAUSE_TOO_FEW_CPUS] = seconds[STATE_RUNNABLE] * (1 - explained) / working;
	if (seconds[STATE_LOCK_WAIT] >= least_wait && lock_polls(&view->locks) >= LEAST_LOCK_POLLS)
		shares[CAUSE_LOCK_WAITS] = seconds[STATE_LOCK_WAIT] / working;
}

static void explain_locks(struct buffer *text, const struct lock_view *locks)
{
	const struct waited_lock *lock = locks->locks;

	buffer_printf(text, "Threads slept on locks for %.2f s, longest in %s on ",
		      locks->wait_seconds, lock->waiters.items[0].symbol);
	if (lock->data && !lock->alloc_site)
		buffer_add_text(text, lock->data);
	else if (lock->alloc_site)
		buffer_printf(text, "the %s allocated at %s", lock->kind, lock->alloc_site);
	else
		buffer_printf(text, "the %s at 0x%" PRIx64, lock->kind, lock->address);
	if (lock->holders.count && !lock->why_no_holder)
		buffer_printf(text, ", which %s held", lock->holders.items[0].symbol);
	buffer_add_text(text, ".");
}

static void explain_faults(struct buffer *text, const struct page_faults *faults)
{
	buffer_printf(text, "%" PRIu64 " page faults took about %.2f s in the kernel",
		      faults->count, faults->kernel_seconds);
	if (faults->sites.count && faults->sites.items[0].share >= 0.5)
		buffer_printf(text, ", most of them in %s", faults->sites.items[0].symbol);
	buffer_add_text(text, ".");
}

static void explain_cpus(struct buffer *text, const struct summary_view *view)
{
	double running = time_split_cpu(&view->all) / view->elapsed_seconds;

	buffer_printf(text, "On average %.1f threads could run, and %.1f did. ",
		      running + view->all.seconds[STATE_RUNNABLE] / view->elapsed_seconds, running);
	if (view->throttled_periods)
		buffer_printf(text,
			      "The program's cgroup used up its CPU quota in %" PRIu64
			      " periods: raise the limit, or use fewer threads.",
			      view->throttled_periods);
	else if (running >= 0.8 * (double)view->allowed_cpus && view->allowed_cpus)
		buffer_printf(text,
			      "The program may use %" PRIu64
			      " CPU%s: give it more, or use fewer threads.",
			      view->allowed_cpus, view->allowed_cpus == 1 ? "" : "s");
	else
		buffer_add_text(
			text,
			"It did not fill its CPUs, so other programs had them, or its threads are pinned together or wake at once.");
}

/* With the recording's name, unless that is the default. */
static const char *command_line(const char *command, const char *file, struct arena *arena)
{
	if (!strcmp(file, PERFDATA_USUAL_PATH))
		return arena_printf(arena, "memprof %s", command);
	const char *quote = strpbrk(file, " \t\"$&;|<>()*?") ? "'" : "";

	return arena_printf(arena, "memprof %s -i %s%s%s", command, quote, file, quote);
}

static struct time_cause describe_cause(enum cause_kind kind, double share,
					const struct summary_view *view, struct arena *arena)
{
	static const char *const commands[CAUSE_COUNT] = {
		[CAUSE_FALSE_SHARING] = "c2c report", [CAUSE_TRUE_SHARING] = "c2c report",
		[CAUSE_LOCK_WAITS] = "lock report",   [CAUSE_PAGE_FAULTS] = "summary",
		[CAUSE_TOO_FEW_CPUS] = "summary",
	};
	SCOPED(buffer) text = { 0 };

	if (kind == CAUSE_LOCK_WAITS)
		explain_locks(&text, &view->locks);
	else if (kind == CAUSE_PAGE_FAULTS)
		explain_faults(&text, &view->faults);
	else if (kind == CAUSE_TOO_FEW_CPUS)
		explain_cpus(&text, view);
	else
		buffer_printf(&text, "CPUs take cache lines from each other, for %s data.",
			      kind == CAUSE_FALSE_SHARING ? "neighbouring" : "the same");
	return (struct time_cause){ kind, share, arena_strdup(arena, buffer_text(&text)),
				    command_line(commands[kind], view->origin.file, arena) };
}

static int compare_causes(const void *left, const void *right)
{
	const struct time_cause *a = left, *b = right;

	return a->share != b->share ? COMPARE(b->share, a->share) : COMPARE(a->kind, b->kind);
}

static const char *explain_no_cause(const struct summary_view *view,
				    const struct findings *findings, struct arena *arena)
{
	bool sees_lines = findings && !findings->doubts;
	SCOPED(buffer) text = { 0 };

	if (view->has_times && time_split_working(&view->all) < LEAST_WORKING_SECONDS)
		return "The threads worked for too short a time to judge.";
	if (view->has_times)
		buffer_printf(&text,
			      "Little of the time went to %s%spage faults or waits for a CPU. ",
			      sees_lines ? "contended cache lines, " : "",
			      view->locks.measured ? "locks, " : "");
	else
		buffer_printf(&text, "%sThe recording has no thread times. ",
			      sees_lines ? "Few samples fell on contended cache lines. " : "");
	if (view->has_times && !view->locks.measured)
		buffer_add_text(&text, "Lock waits could not be seen. ");
	if (findings && findings->doubts)
		buffer_printf(&text, "Contended cache lines could have gone unseen. %s ",
			      findings->why_inconclusive);
	return arena_strndup(arena, buffer_text(&text), text.size - 1);
}

bool summary_build(struct summary_view *view, struct thread_account *account,
		   const struct findings *findings, struct error *err)
{
	const struct polled_run *run = &account->times.run;
	double shares[CAUSE_COUNT] = { 0 };

	*view = (struct summary_view){
		account->origin,
		.has_times = account->has_times,
		.elapsed_seconds = (double)MAX(run->until_ns - run->from_ns, 1) / NS_PER_SECOND,
		.allowed_cpus = run->allowed_cpus,
		.throttled_periods = run->throttled_periods,
		.all = account->all
	};
	if (!locks_find(&view->locks, account, err) ||
	    (view->has_times && !page_faults_find(&view->faults, account, err)))
		return false;
	list_threads(view, account);
	weigh_causes(shares, view, findings);
	for (int kind = 0; kind < CAUSE_COUNT; kind++)
		if (shares[kind] >= least_shares[kind])
			view->causes[view->cause_count++] =
				describe_cause(kind, shares[kind], view, &account->arena);
	qsort(view->causes, view->cause_count, sizeof(*view->causes), compare_causes);
	if (!view->cause_count)
		view->why_no_cause = explain_no_cause(view, findings, &account->arena);
	view->saw_everything = findings && !findings->doubts && view->locks.measured;
	return true;
}
