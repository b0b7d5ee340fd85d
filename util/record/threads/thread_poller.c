// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/threads/thread_poller.h"

#include <linux/futex.h>
#include <sys/syscall.h>

#include "util/base/clock.h"
#include "util/base/scoped.h"
#include "util/record/soft/resolve/live_memory.h"

enum {
	MAX_THREADS = 1 << 19,
	MAX_WAITS = 1 << 18,
	MAX_HOLDS = 1 << 16,
	MAX_OPEN_THREADS = 64, /* whose files stay open */
	/* A thread's stat file is the dearest to read, and its times move in steps of 10 ms. */
	USAGE_STEP_NS = 20 * NS_PER_MS,
	FUTEX_LOCK_PI_MONOTONIC = 13, /* FUTEX_LOCK_PI2, which older headers lack */
};

/* Together they span a period of the samplers, so that a long hold contains a sample. */
static const uint64_t check_delays_ns[] = { 900000, 300000 };

/* What the last poll of a thread found. */
struct thread_progress {
	struct task_files files;
	bool has_baseline, has_ended;
	uint64_t polled_ns;
	struct task_schedule schedule;
	struct cpu_usage usage;
	uint64_t usage_running_ns; /* schedule.running_ns when @usage was read */
	struct task_state state;
	bool counts_as_runnable;
	uint64_t stack; /* of a futex call */
};

struct tid_entry {
	uint64_t key;
	size_t position;
};

static struct live_task id_of(const struct polled_thread *thread)
{
	return (struct live_task){ (int32_t)thread->pid, (int32_t)thread->tid };
}

static struct thread_progress *progress_of(const struct thread_poller *poller,
					   const struct polled_thread *thread)
{
	return &poller->progress.items[thread - poller->times->threads.items];
}

/* The latest thread with this id, or NULL. */
static struct polled_thread *find_thread(const struct thread_poller *poller, uint64_t tid)
{
	const struct tid_entry *entry = HASH_FIND(&poller->by_tid, struct tid_entry, &tid);

	return entry ? &poller->times->threads.items[entry->position] : NULL;
}

static void set_runnable(struct thread_poller *poller, struct thread_progress *progress,
			 bool runnable)
{
	poller->runnable_count += (size_t)runnable - progress->counts_as_runnable;
	progress->counts_as_runnable = runnable;
}

void thread_poller_add(struct thread_poller *poller, struct live_task task, uint64_t time_ns,
		       bool is_new)
{
	const struct polled_thread *known = find_thread(poller, task.tid);
	size_t position = poller->times->threads.count;
	uint64_t key = task.tid;

	if (known && !progress_of(poller, known)->has_ended)
		return;
	if (position == MAX_THREADS) {
		poller->times->run.cut = true;
		return;
	}
	ARRAY_PUSH(&poller->times->threads,
		   (struct polled_thread){ task.pid, task.tid, time_ns, UINT64_MAX });
	ARRAY_PUSH(&poller->progress,
		   (struct thread_progress){ { task }, is_new, .polled_ns = time_ns });
	set_runnable(poller, ARRAY_LAST(&poller->progress), true);
	ARRAY_PUSH(&poller->live, position);
	HASH_INSERT(&poller->by_tid, struct tid_entry, &key)->position = position;
}

void thread_poller_end(struct thread_poller *poller, int32_t tid, uint64_t time_ns)
{
	struct polled_thread *thread = find_thread(poller, tid);

	if (!thread)
		return;
	thread->until_ns = MIN(thread->until_ns, time_ns);
	progress_of(poller, thread)->has_ended = true;
}

/* ---- Futexes and their holders. */

static bool is_futex_call(const struct task_state *state)
{
	return state->activity == TASK_IN_CALL && state->call == SYS_futex;
}

static uint32_t read_tid_at(int32_t reader, uint64_t address)
{
	uint32_t word = 0;

	live_memory_read(reader, address, &word, sizeof(word));
	return word & FUTEX_TID_MASK;
}

/*
 * The offsets from a futex at which glibc may keep the holder's id, as a mask of 4-byte words.
 * Robust and priority-inheriting mutexes keep it in the futex. Other mutexes sleep on the value 2
 * and keep it 8 bytes on. A read-write lock sleeps on 2 or 3, 12 or 16 bytes before its writer's
 * id.
 */
static unsigned holder_words(uint32_t operation, uint32_t value)
{
	int command = (int)operation & FUTEX_CMD_MASK;

	if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI_MONOTONIC ||
	    (value & FUTEX_WAITERS && value != UINT32_MAX))
		return 1 << 0;
	if (command == FUTEX_WAIT)
		return value == 2 ? 1 << 2 : 0;
	return value == 2 || value == 3 ? 1 << 2 | 1 << 3 | 1 << 4 : 0;
}

/* NULL unless one of those words names another recorded thread. */
static const struct polled_thread *find_holder(const struct thread_poller *poller, int32_t waiter,
					       const struct task_state *call, uint64_t *address)
{
	unsigned candidates = holder_words(call->arguments[1], call->arguments[2]);
	uint32_t words[5] = { 0 };

	if (candidates)
		live_memory_read(waiter, call->arguments[0], words, sizeof(words));
	for (size_t i = 0; i < COUNT_OF(words); i++) {
		int32_t tid = words[i] & FUTEX_TID_MASK;
		const struct polled_thread *holder =
			candidates >> i & 1 && tid != waiter ? find_thread(poller, tid) : NULL;

		*address = call->arguments[0] + i * sizeof(*words);
		if (holder)
			return holder;
	}
	return NULL;
}

/* Keeps an even sample of all holds offered. */
static void keep_hold(struct thread_poller *poller, struct running_hold hold)
{
	uint64_t slot = rand_r(&poller->random) % ++poller->holds_offered;

	if (poller->times->holds.count < MAX_HOLDS)
		ARRAY_PUSH(&poller->times->holds, hold);
	else if (slot < MAX_HOLDS)
		poller->times->holds.items[slot] = hold;
}

/* A stack counts only if the thread still holds the lock after it has been read. */
static void describe_holder(struct thread_poller *poller, const struct polled_thread *holder,
			    uint64_t holder_address, int32_t waiter, struct futex_wait *wait)
{
	struct task_state state;

	wait->key.holder_tid = holder->tid;
	if (!task_read_state(&progress_of(poller, holder)->files, &state) || !state.ip)
		return;
	uint64_t stack = stack_table_add_live(poller->stacks, id_of(holder), &state);

	if (read_tid_at(waiter, holder_address) != holder->tid)
		return;
	wait->key.holder_stack = stack + 1;
	wait->key.holder_asleep = state.activity == TASK_IN_CALL;
}

/* One round of polls. */
struct poll_round {
	uint64_t now_ns;
	unsigned running_holders;
};

static void count_wait(struct thread_poller *poller, size_t position, uint64_t asleep_ns,
		       struct poll_round *round)
{
	const struct thread_progress *progress = &poller->progress.items[position];
	const uint64_t *arguments = progress->state.arguments;
	int32_t tid = id_of(&poller->times->threads.items[position]).tid;
	uint32_t value = arguments[2];
	struct futex_wait seen = {
		{ position, progress->stack, arguments[0], (uint32_t)arguments[1],
		  value == UINT32_MAX ? value : MIN(value, FUTEX_VALUE_OTHER) }
	};
	uint64_t holder_address;
	const struct polled_thread *holder =
		find_holder(poller, tid, &progress->state, &holder_address);

	if (holder)
		describe_holder(poller, holder, holder_address, tid, &seen);
	if (poller->waits.count == MAX_WAITS &&
	    !HASH_FIND(&poller->waits, struct futex_wait, &seen.key)) {
		poller->times->run.cut = true;
		return;
	}
	struct futex_wait *wait = HASH_INSERT(&poller->waits, struct futex_wait, &seen.key);

	if (!wait->polls++)
		wait->first_ns = round->now_ns;
	wait->asleep_ns += asleep_ns;
	/* Checking takes wake-ups of its own, so a round picks one running holder, at random. */
	if (holder && !seen.key.holder_stack &&
	    rand_r(&poller->random) % ++round->running_holders == 0)
		poller->check = (struct hold_check){ { wait - HASH_ENTRIES(&poller->waits,
									   struct futex_wait),
						       round->now_ns, round->now_ns },
						     holder_address,
						     progress->schedule.slices,
						     COUNT_OF(check_delays_ns) };
}

uint64_t thread_poller_check_delay_ns(const struct thread_poller *poller)
{
	return poller->check.checks_left ? check_delays_ns[poller->check.checks_left - 1] : 0;
}

/* Unlocking wakes a waiter, so a holder whose waiter has slept on has kept the lock throughout. */
void thread_poller_check_hold(struct thread_poller *poller, uint64_t now_ns)
{
	struct hold_check *check = &poller->check;
	const struct futex_wait *wait =
		HASH_ENTRIES(&poller->waits, struct futex_wait) + check->hold.wait;
	struct task_files *waiter = &poller->progress.items[wait->key.thread].files;
	struct task_schedule schedule;
	struct task_state state;
	/* A woken waiter may not have got a CPU yet, which its state shows but its counts do not.
	 */
	bool held = read_tid_at(waiter->id.tid, check->holder_address) == wait->key.holder_tid &&
		    task_read_state(waiter, &state) && is_futex_call(&state) &&
		    task_read_schedule(waiter, &schedule) &&
		    schedule.slices == check->waiter_slices;

	if (held)
		check->hold.until_ns = now_ns;
	check->checks_left = held ? check->checks_left - 1 : 0;
	if (!check->checks_left)
		keep_hold(poller, check->hold);
}

/* ---- Polling. */

static void update_usage(struct polled_thread *thread, struct thread_progress *progress)
{
	struct cpu_usage now, *before = &progress->usage;

	if (!task_read_usage(&progress->files, &now))
		return;
	if (progress->has_baseline) {
		thread->usage.user_ns += growth(before->user_ns, now.user_ns);
		thread->usage.kernel_ns += growth(before->kernel_ns, now.kernel_ns);
		thread->usage.faults += growth(before->faults, now.faults);
		thread->usage.major_faults += growth(before->major_faults, now.major_faults);
	}
	*before = now;
	progress->usage_running_ns = progress->schedule.running_ns;
}

/*
 * A thread that wakes while its stack is read leaves other calls there. Dropping the poll would
 * hide short waits, so it keeps the stack of the wait before, if that was the same, or has none.
 */
static bool update_state(struct thread_poller *poller, struct thread_progress *progress)
{
	struct task_state before = progress->state, *state = &progress->state;
	struct task_schedule after;

	if (!task_read_state(&progress->files, state))
		return false;
	if (!is_futex_call(state))
		return true;
	uint64_t stack = stack_table_add_live(poller->stacks, progress->files.id, state);

	if (task_read_schedule(&progress->files, &after) &&
	    after.slices == progress->schedule.slices)
		progress->stack = stack;
	else if (!is_futex_call(&before) || before.sp != state->sp ||
		 before.arguments[0] != state->arguments[0])
		progress->stack = stack_table_add_live(poller->stacks, progress->files.id,
						       &(struct task_state){ .ip = state->ip });
	return true;
}

/* False if the thread has gone. */
static bool poll_thread(struct thread_poller *poller, size_t position, struct poll_round *round)
{
	struct polled_thread *thread = &poller->times->threads.items[position];
	struct thread_progress *progress = &poller->progress.items[position];
	struct task_schedule before = progress->schedule;
	uint64_t interval_ns = growth(progress->polled_ns, round->now_ns);

	if (progress->has_ended || !task_read_schedule(&progress->files, &progress->schedule))
		return false;
	/* A sleeper that has not run since is in the same call, which makes idle pools cheap. */
	if ((progress->state.activity != TASK_IN_CALL ||
	     progress->schedule.slices != before.slices) &&
	    !update_state(poller, progress))
		return false;
	if (!progress->has_baseline ||
	    growth(progress->usage_running_ns, progress->schedule.running_ns) >= USAGE_STEP_NS)
		update_usage(thread, progress);
	progress->polled_ns = round->now_ns;
	if (!progress->has_baseline) {
		progress->has_baseline = true;
		return true;
	}
	thread->polls++;
	thread->seen_ns += interval_ns;
	thread->running_ns += growth(before.running_ns, progress->schedule.running_ns);
	thread->queued_ns += growth(before.queued_ns, progress->schedule.queued_ns);
	if (progress->state.activity != TASK_RUNNABLE)
		thread->asleep_ns += interval_ns;
	poller->times->run.waits_denied |= progress->state.activity == TASK_ASLEEP_UNSEEN;
	if (is_futex_call(&progress->state))
		count_wait(poller, position, interval_ns, round);
	return true;
}

/* Polls a thread, and gives back its descriptors if it has gone. */
static bool visit(struct thread_poller *poller, size_t position, struct poll_round *round)
{
	struct thread_progress *progress = &poller->progress.items[position];

	if (!progress->files.stay_open && poller->open_count < MAX_OPEN_THREADS) {
		progress->files.stay_open = true;
		poller->open_count++;
	}
	bool lives = poll_thread(poller, position, round);

	set_runnable(poller, progress, lives && progress->state.activity == TASK_RUNNABLE);
	if (!lives) {
		poller->open_count -= progress->files.stay_open;
		progress->files.stay_open = false;
		task_files_fini(&progress->files);
	}
	return lives;
}

void thread_poller_poll(struct thread_poller *poller, size_t most, uint64_t now_ns)
{
	struct poll_round round = { now_ns };

	for (size_t left = MIN(most, poller->live.count); left && poller->live.count;) {
		size_t at = poller->next_live < poller->live.count ? poller->next_live : 0;
		bool lives = visit(poller, poller->live.items[at], &round);

		if (!lives)
			poller->live.items[at] = poller->live.items[--poller->live.count];
		poller->next_live = at + lives;
		/* Forgetting a thread that is known to have ended is free, and takes no turn. */
		left = MIN(left - lives, poller->live.count);
	}
}

void thread_poller_finish(struct thread_poller *poller)
{
	struct thread_times *times = poller->times;

	ARRAY_FOR_EACH(thread, &times->threads) {
		thread->from_ns =
			MIN(MAX(thread->from_ns, times->run.from_ns), times->run.until_ns);
		thread->until_ns = MIN(MAX(thread->until_ns, thread->from_ns), times->run.until_ns);
	}
	HASH_FOR_EACH(wait, &poller->waits, struct futex_wait)
		ARRAY_PUSH(&times->waits, *wait);
}

/* The survivors keep their last counts as a baseline, but not their stacks, which are renumbered.
 */
void thread_poller_restart(struct thread_poller *poller)
{
	struct thread_times *times = poller->times;
	struct thread_poller old = *poller;
	SCOPED_FREE struct polled_thread *old_threads = times->threads.items;

	*poller = (struct thread_poller){ times, old.stacks, .random = old.random };
	times->threads.items = NULL;
	times->threads.count = times->threads.capacity = times->waits.count = times->holds.count =
		0;
	times->run.cut = false;
	ARRAY_FOR_EACH(position, &old.live) {
		const struct thread_progress *was = &old.progress.items[*position];

		if (was->has_ended)
			continue;
		thread_poller_add(poller, id_of(&old_threads[*position]), was->polled_ns,
				  was->has_baseline);
		struct thread_progress *progress = ARRAY_LAST(&poller->progress);

		progress->schedule = was->schedule;
		progress->usage = was->usage;
		progress->usage_running_ns = was->usage_running_ns;
	}
	thread_poller_fini(&old);
}

void thread_poller_fini(struct thread_poller *poller)
{
	ARRAY_FOR_EACH(progress, &poller->progress)
		task_files_fini(&progress->files);
	ARRAY_FREE(&poller->progress);
	ARRAY_FREE(&poller->live);
	hash_table_fini(&poller->by_tid);
	hash_table_fini(&poller->waits);
}
