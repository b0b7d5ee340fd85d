// SPDX-License-Identifier: GPL-2.0-only
/*
 * The scheduler counts exactly how long a thread ran and how long it queued for a CPU. The rest of
 * its life it slept, and only the division of that sleep rests on sampling. For example, a thread
 * is seen for 2 s, in which it ran for 0.5 s and queued for 0.1 s, so it slept for 1.4 s. If 90 of
 * the 120 polls that found it asleep found it waiting for a lock, it waited 1.05 s for locks.
 *
 * A thread's time after its last poll is taken to be like the time before or, if that was short,
 * like that of its pool. The CPU times are then scaled to the processes' own totals, which include
 * the threads that were never polled.
 */
#include "util/analysis/time/thread_account.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>

#include "util/analysis/report_origin.h"
#include "util/base/clock.h"
#include "util/base/scoped.h"

enum {
	/* A longer-lived thread that was not polled merely missed its turn, in a large pool. */
	SHORT_LIFE_NS = 100 * NS_PER_MS,
	FURTHEST_STRETCH =
		4, /* the time that was seen stands for at most this many times as much */
	FITTING_ROUNDS = 4,
	POOL_EXAMPLES = 8, /* polled threads that may stand for the others */
};

static double seconds(uint64_t ns)
{
	return (double)ns / NS_PER_SECOND;
}

static double life_of(const struct polled_thread *thread)
{
	return seconds(thread->until_ns - thread->from_ns);
}

struct mapped_stack thread_account_waiter_stack(const struct thread_account *account,
						const struct futex_wait *wait)
{
	return mapped_stack_of_poll(
		account->recording->machine.timeline, &account->times.stacks.items[wait->key.stack],
		(int32_t)account->times.threads.items[wait->key.thread].tid, wait->first_ns);
}

struct mapped_stack thread_account_holder_stack(const struct thread_account *account,
						const struct futex_wait *wait)
{
	assert(wait->key.holder_stack);
	return mapped_stack_of_poll(account->recording->machine.timeline,
				    &account->times.stacks.items[wait->key.holder_stack - 1],
				    (int32_t)wait->key.holder_tid, wait->first_ns);
}

const char *thread_pool_name(const struct time_split *thread, struct arena *arena)
{
	SCOPED(buffer) name = { 0 };

	if (thread->pid == thread->tid)
		return arena_printf(arena, "%s (main)", thread->name);
	for (const char *next = thread->name; *next; next++)
		if (!isdigit((unsigned char)*next))
			buffer_add_u8(&name, *next);
		else if (!isdigit((unsigned char)next[1]))
			buffer_add_u8(&name, 'N');
	return arena_strdup(arena, buffer_text(&name));
}

void time_split_add(struct time_split *sum, const struct time_split *part)
{
	sum->threads += part->threads;
	for (int state = 0; state < STATE_COUNT; state++)
		sum->seconds[state] += part->seconds[state];
}

/* Until the threads are split, a wait's time is the weight of its polls. */
static void classify_waits(struct thread_account *account)
{
	account->waits =
		ARENA_NEW(&account->arena, struct accounted_wait, account->times.waits.count);
	for (size_t i = 0; i < account->times.waits.count; i++) {
		const struct futex_wait *wait = &account->times.waits.items[i];
		struct mapped_stack stack = thread_account_waiter_stack(account, wait);
		struct futex_kind kind = futex_kind_of(wait, &stack, account->symbols);

		account->waits[i] = (struct accounted_wait){ kind, seconds(wait->asleep_ns) };
		if (kind.lock)
			account->threads[wait->key.thread].seconds[STATE_LOCK_WAIT] +=
				seconds(wait->asleep_ns);
		account->sees_locks &= !kind.runtime_note;
		if (kind.runtime_note)
			notes_remark(account->recording->notes, "%s", kind.runtime_note);
	}
}

/*
 * The counts leave out a wait for a CPU that has not ended, time stolen by a hypervisor, and on
 * some kernels a cgroup's throttling. All would pass for sleep. So sleep is cut to what the polls
 * make plausible: their estimate, and three standard errors.
 */
static double plausible_sleep(const struct polled_thread *thread)
{
	double share = (double)thread->asleep_ns / (double)thread->seen_ns;

	return seconds(thread->seen_ns) *
	       (share + 3 * sqrt(share * (1 - share) / (double)thread->polls));
}

/* @split comes with the weight of the polls that found a lock wait. */
static void split_polled_thread(struct time_split *split, const struct polled_thread *thread,
				double usual_kernel_share)
{
	double seen = seconds(thread->seen_ns), running = fmin(seconds(thread->running_ns), seen);
	double sleep =
		fmin(fmax(seen - running - seconds(thread->queued_ns), 0), plausible_sleep(thread));
	double ticks = seconds(thread->usage.user_ns) + seconds(thread->usage.kernel_ns);
	double kernel_share =
		ticks > 0 ? seconds(thread->usage.kernel_ns) / ticks : usual_kernel_share;
	double lock_share =
		thread->asleep_ns ?
			fmin(split->seconds[STATE_LOCK_WAIT] / seconds(thread->asleep_ns), 1) :
			0;
	double scale = fmin(life_of(thread) / seen, FURTHEST_STRETCH);

	split->seconds[STATE_USER] = scale * running * (1 - kernel_share);
	split->seconds[STATE_KERNEL] = scale * running * kernel_share;
	split->seconds[STATE_LOCK_WAIT] = scale * sleep * lock_share;
	split->seconds[STATE_OTHER_WAIT] = scale * sleep * (1 - lock_share);
	split->seconds[STATE_RUNNABLE] = scale * fmax(seen - running - sleep, 0);
}

static double kernel_share_of(const struct cpu_usage *usage)
{
	return usage->kernel_ns ? seconds(usage->kernel_ns) /
					  (seconds(usage->user_ns) + seconds(usage->kernel_ns)) :
				  0;
}

struct pool_example {
	uint64_t key; /* a hash of the pool's name */
	struct time_split polled;
};

static struct time_split *pool_of(struct hash_table *pools, const struct time_split *thread)
{
	SCOPED(arena) arena = { 0 };
	const char *name = thread_pool_name(thread, &arena);
	uint64_t key = hash_bytes(name, strlen(name));

	return &HASH_INSERT(pools, struct pool_example, &key)->polled;
}

static void split_threads(struct thread_account *account)
{
	const struct polled_thread *threads = account->times.threads.items;
	SCOPED(hash_table) pools = { 0 };

	for (size_t i = 0; i < account->times.threads.count; i++) {
		if (!threads[i].polls || !threads[i].seen_ns) {
			account->threads[i].seconds[STATE_LOCK_WAIT] = 0;
			continue;
		}
		split_polled_thread(&account->threads[i], &threads[i],
				    kernel_share_of(&account->times.run.usage));
		time_split_add(pool_of(&pools, &account->threads[i]), &account->threads[i]);
	}
	for (size_t i = 0; i < account->times.threads.count; i++) {
		struct time_split *split = &account->threads[i];
		const struct time_split *pool = pool_of(&pools, split);
		double life = life_of(&threads[i]), rest = fmax(life - time_split_total(split), 0);

		if (life < seconds(SHORT_LIFE_NS) || pool->threads < POOL_EXAMPLES ||
		    time_split_total(pool) <= 0) {
			split->seconds[STATE_UNSEEN] = rest;
			continue;
		}
		for (int state = 0; state < STATE_COUNT; state++)
			split->seconds[state] +=
				rest * pool->seconds[state] / time_split_total(pool);
	}
}

static void add_up_threads(struct thread_account *account)
{
	account->all = (struct time_split){ 0 };
	for (size_t i = 0; i < account->times.threads.count; i++)
		time_split_add(&account->all, &account->threads[i]);
}

/* Gives a thread these CPU times, and its other states what is then left of its life. */
static void set_cpu_time(struct time_split *split, double user, double kernel)
{
	double life = time_split_total(split), rest = life - time_split_cpu(split);
	double fits = user + kernel > life ? life / (user + kernel) : 1;
	double new_rest = fmax(life - fits * (user + kernel), 0);

	split->seconds[STATE_USER] = fits * user;
	split->seconds[STATE_KERNEL] = fits * kernel;
	for (int state = STATE_LOCK_WAIT; rest > 0 && state < STATE_COUNT; state++)
		split->seconds[state] *= new_rest / rest;
	if (rest <= 0)
		split->seconds[STATE_UNSEEN] = new_rest;
}

/* The totals lack a process that nobody reaped, as a daemon is; then the polls know better. */
static bool totals_are_complete(const struct thread_account *account)
{
	const struct polled_run *run = &account->times.run;
	double polled = 0;

	ARRAY_FOR_EACH(thread, &account->times.threads)
		polled += seconds(thread->running_ns);
	return run->has_usage &&
	       seconds(run->usage.user_ns) + seconds(run->usage.kernel_ns) >= 0.9 * polled;
}

static void fit_to_totals(struct thread_account *account)
{
	const struct time_split all = account->all;
	double user = seconds(account->usage.user_ns), kernel = seconds(account->usage.kernel_ns);
	double unseen = all.seconds[STATE_UNSEEN];
	double unseen_cpu = fmin(fmax(user + kernel - time_split_cpu(&all), 0), unseen);
	double scale =
		time_split_cpu(&all) > 0 ? (user + kernel - unseen_cpu) / time_split_cpu(&all) : 0;
	double unseen_kernel =
		fmin(fmax(kernel - scale * all.seconds[STATE_KERNEL], 0), unseen_cpu);

	for (size_t i = 0; i < account->times.threads.count; i++) {
		struct time_split *split = &account->threads[i];
		double part = unseen > 0 ? split->seconds[STATE_UNSEEN] / unseen : 0;

		set_cpu_time(split,
			     scale * split->seconds[STATE_USER] +
				     part * (unseen_cpu - unseen_kernel),
			     scale * split->seconds[STATE_KERNEL] + part * unseen_kernel);
	}
}

/*
 * The kernel divides CPU time between user and kernel by sampling, and does so apart for a thread
 * and its process. This shifts every thread's odds alike, towards the process's division.
 */
static void fit_kernel_share(struct thread_account *account)
{
	const double *all = account->all.seconds;
	double wanted = kernel_share_of(&account->usage);

	for (int round = 0; round < FITTING_ROUNDS && all[STATE_USER] > 0 && all[STATE_KERNEL] > 0;
	     round++) {
		for (size_t i = 0; i < account->times.threads.count; i++) {
			double *own = account->threads[i].seconds,
			       cpu = time_split_cpu(&account->threads[i]);
			double user = own[STATE_USER] * (1 - wanted) / all[STATE_USER];
			double kernel = own[STATE_KERNEL] * wanted / all[STATE_KERNEL];

			if (user + kernel <= 0)
				continue;
			own[STATE_USER] = cpu * user / (user + kernel);
			own[STATE_KERNEL] = cpu * kernel / (user + kernel);
		}
		add_up_threads(account);
	}
}

static void add_up_usage(struct thread_account *account)
{
	ARRAY_FOR_EACH(thread, &account->times.threads) {
		account->usage.faults += thread->usage.faults;
		account->usage.major_faults += thread->usage.major_faults;
	}
}

/* Shares each thread's lock time out among its waits, and then that of the unpolled threads. */
static void time_waits(struct thread_account *account)
{
	const struct futex_wait *waits = account->times.waits.items;
	SCOPED_FREE double *weights = xcalloc(account->times.threads.count + 1, sizeof(*weights));
	double shared_out = 0;

	for (size_t i = 0; i < account->times.waits.count; i++)
		weights[waits[i].key.thread] +=
			account->waits[i].kind.lock ? account->waits[i].seconds : 0;
	for (size_t i = 0; i < account->times.waits.count; i++) {
		struct accounted_wait *wait = &account->waits[i];
		size_t thread = waits[i].key.thread;

		wait->seconds *= wait->kind.lock && weights[thread] > 0 ?
					 account->threads[thread].seconds[STATE_LOCK_WAIT] /
						 weights[thread] :
					 0;
		shared_out += wait->seconds;
	}
	for (size_t i = 0; shared_out > 0 && i < account->times.waits.count; i++)
		account->waits[i].seconds *= account->all.seconds[STATE_LOCK_WAIT] / shared_out;
}

static void name_threads(struct thread_account *account)
{
	account->threads =
		ARENA_NEW(&account->arena, struct time_split, account->times.threads.count);
	for (size_t i = 0; i < account->times.threads.count; i++) {
		const struct polled_thread *thread = &account->times.threads.items[i];
		const struct task *task = timeline_task(account->recording->machine.timeline,
							(int32_t)thread->tid, thread->until_ns);

		account->threads[i] =
			(struct time_split){ task && task->comm ? task->comm : "unnamed",
					     (int32_t)thread->pid, (int32_t)thread->tid, 1 };
	}
}

static void explain_gaps(const struct thread_account *account)
{
	struct notes *notes = account->recording->notes;

	if (account->times.run.waits_denied)
		notes_warn(
			notes,
			"The system did not let memprof see what some threads slept on, so their lock waits count as "
			"other waiting. It takes the right to trace them: start the program under memprof, or see "
			"kernel.yama.ptrace_scope.");
	if (account->times.run.cut)
		notes_warn(
			notes,
			"The program had more threads, or different waits, than a recording keeps: the later ones are left out.");
	if (account->all.seconds[STATE_UNSEEN] > time_split_total(&account->all) / 10)
		notes_remark(
			notes,
			"Many threads ended before they were polled enough. Their CPU time is known, but not why they waited.");
}

void thread_account_init(struct thread_account *account, struct recording *recording,
			 struct symbols *symbols)
{
	*account = (struct thread_account){ recording, symbols, naming_new(symbols, recording),
					    report_origin_of(recording) };
	account->has_times = thread_times_read(&recording->file, &account->times, recording->notes);
	if (!account->has_times) {
		notes_warn(
			recording->notes,
			"%s has no thread times, so lock waits, page faults and waits for a CPU are missing. 'memprof record' "
			"collects them for a command or --pid; perf and earlier versions do not.",
			recording->file.name);
		return;
	}
	account->sees_locks = !account->times.run.waits_denied;
	name_threads(account);
	classify_waits(account);
	split_threads(account);
	add_up_threads(account);
	if (totals_are_complete(account)) {
		account->usage = account->times.run.usage;
		fit_to_totals(account);
		add_up_threads(account);
		fit_kernel_share(account);
	} else {
		add_up_usage(account);
	}
	time_waits(account);
	explain_gaps(account);
}

void thread_account_fini(struct thread_account *account)
{
	naming_free(account->naming);
	thread_times_fini(&account->times);
	arena_fini(&account->arena);
}
