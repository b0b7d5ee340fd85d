// SPDX-License-Identifier: GPL-2.0-only
/*
 * A waiter is asleep, so its stack was read. So was that of a holder that slept too. A running
 * holder cannot be read without stopping it; the recorder noted a span in which it kept the lock,
 * and any sample of that thread in the span shows where:
 *
 *	holder's samples    .    .    .    x    .    .
 *	polls                          |--|-----|          held at all three, and the waiter slept
 *on
 *
 * A brief hold has no sample inside it. Then one just beside it is used, but only if it lies in a
 * function that takes a lock, and the holder is marked as approximate.
 */
#include "util/analysis/time/locks.h"

#include <math.h>
#include <pthread.h>

#include "util/base/scoped.h"
#include "util/base/sort.h"
#include "util/sample/scan.h"
#include "util/symbol/own_code.h"

enum {
	BESIDE_NS = 250000,
	HOLDS_FOR_A_SAMPLE = 10,
	MAX_FUNCTION_BYTES = 1 << 16, /* that are searched for a call that locks */
};

struct lock_tally {
	struct {
		uint64_t pid, address;
	} key;
	const struct futex_wait *longest;
	double longest_seconds;
	struct futex_kind kind; /* of that wait */
	double seconds, running_holder_seconds;
	uint64_t polls, holds, sampled_holds;
	struct id_set threads;
	struct site_tally waiters, holders;
};

struct locking_function {
	uint64_t key; /* the address of its symbol's name */
	bool locks;
};

struct lock_search {
	struct thread_account *account;
	struct hash_table locks; /* of struct lock_tally */
	struct hash_table functions; /* of struct locking_function */
};

static void lock_search_fini(struct lock_search *search)
{
	HASH_FOR_EACH(lock, &search->locks, struct lock_tally) {
		id_set_fini(&lock->threads);
		site_tally_fini(&lock->waiters);
		site_tally_fini(&lock->holders);
	}
	hash_table_fini(&search->locks);
	hash_table_fini(&search->functions);
}

/* NULL if the wait at @position is not for a lock. */
static struct lock_tally *lock_of(struct lock_search *search, size_t position)
{
	const struct thread_times *times = &search->account->times;
	const struct futex_kind *kind = &search->account->waits[position].kind;
	struct lock_tally wanted = {
		{ times->threads.items[times->waits.items[position].key.thread].pid,
		  kind->lock_address }
	};

	return kind->lock ? HASH_INSERT(&search->locks, struct lock_tally, &wanted.key) : NULL;
}

static void add_waiter(struct lock_search *search, struct lock_tally *lock, size_t position)
{
	struct thread_account *account = search->account;
	const struct futex_wait *wait = &account->times.waits.items[position];
	const struct accounted_wait *accounted = &account->waits[position];
	struct mapped_stack stack = thread_account_waiter_stack(account, wait);
	struct code_site site = mapped_stack_site(&stack, account->symbols, &account->arena);

	if (!lock->longest || accounted->seconds > lock->longest_seconds) {
		lock->longest = wait;
		lock->kind = accounted->kind;
		lock->longest_seconds = accounted->seconds;
	}
	lock->seconds += accounted->seconds;
	lock->polls += wait->polls;
	id_set_add(&lock->threads, (int32_t)wait->key.thread);
	site.share = accounted->seconds;
	site_tally_add(&lock->waiters, site);
}

/* ---- Holders. */

static bool calls_lock(struct symbols *symbols, const struct mapping *code, uint64_t start,
		       uint64_t size)
{
	struct instruction instruction;
	struct symbol callee;

	for (uint64_t ip = start;
	     ip < start + size && symbols_instruction(symbols, code, ip, &instruction);
	     ip += instruction.length)
		if (instruction.flow == FLOW_CALL && instruction.target &&
		    symbols_find(symbols, code, instruction.target, &callee) &&
		    function_name_locks(callee.name))
			return true;
	return false;
}

static bool frame_takes_lock(struct lock_search *search, const struct mapping *code, uint64_t addr)
{
	struct symbols *symbols = search->account->symbols;
	struct symbol symbol;

	if (!symbols_find(symbols, code, addr, &symbol))
		return false;
	uint64_t key = (uintptr_t)symbol.name;
	struct locking_function *known =
		HASH_FIND(&search->functions, struct locking_function, &key);

	if (!known) {
		known = HASH_INSERT(&search->functions, struct locking_function, &key);
		known->locks = calls_lock(symbols, code, addr - symbol.offset,
					  MIN(symbol.size, MAX_FUNCTION_BYTES));
	}
	return known->locks;
}

/*
 * A holder is best known by the function that took the lock, which may be far out on its stack:
 * one in which threads wait for this lock, else the innermost that calls any lock function.
 */
static bool find_locking_frame(struct lock_search *search, const struct lock_tally *lock,
			       const struct mapped_stack *stack, struct source_frame *found)
{
	struct symbols *symbols = search->account->symbols;
	struct source_frame functions[INLINED_MAX];

	for (size_t frame = 0; frame < stack->depth; frame++) {
		const struct mapping *code = stack->frames[frame].code;

		if (!own_code_at(symbols, code, stack->frames[frame].addr, found))
			continue;
		size_t count = mapped_stack_functions(stack, frame, symbols, functions);

		for (size_t i = 0; i < count; i++) {
			if (!own_code_has_function(functions[i].function, functions[i].path))
				continue;
			*found = functions[i];
			if (site_tally_has_symbol(&lock->waiters, found->function))
				return true;
		}
		if (found->function && frame_takes_lock(search, code, stack->frames[frame].addr))
			return true;
	}
	return false;
}

/* @how has the weight and the flags. */
static void add_holder(struct lock_search *search, struct lock_tally *lock,
		       const struct mapped_stack *stack, struct code_site how)
{
	struct arena *arena = &search->account->arena;
	struct code_site innermost = mapped_stack_site(stack, search->account->symbols, arena);
	struct source_frame locking;

	if (find_locking_frame(search, lock, stack, &locking)) {
		how.symbol = locking.function;
		if (!how.approximate) {
			how.srcline = source_frame_line(&locking, arena);
			how.inside = strcmp(how.symbol, innermost.symbol) ? innermost.symbol : NULL;
		}
	} else if (!how.approximate) {
		how.symbol = innermost.symbol;
		how.srcline = innermost.srcline;
	}
	if (how.symbol)
		site_tally_add(&lock->holders, how);
}

static void add_polled_holder(struct lock_search *search, struct lock_tally *lock, size_t position)
{
	const struct futex_wait *wait = &search->account->times.waits.items[position];
	const struct accounted_wait *accounted = &search->account->waits[position];

	if (!accounted->kind.names_holder || !wait->key.holder_tid)
		return;
	if (!wait->key.holder_stack) {
		lock->running_holder_seconds += accounted->seconds;
		return;
	}
	struct mapped_stack stack = thread_account_holder_stack(search->account, wait);

	add_holder(search, lock, &stack,
		   (struct code_site){ .asleep = wait->key.holder_asleep,
				       .share = accounted->seconds });
}

struct sampled_hold {
	uint64_t from_ns, until_ns;
	size_t wait;
	uint64_t distance_ns,
		sample_ns; /* of the best sample so far; the first is 0 inside the span */
	struct mapped_stack stack; /* of depth 0 if there is none */
};

struct hold_scan {
	const struct thread_times *times;
	ARRAY(struct sampled_hold) holds; /* by time; the recorder's never overlap */
	ARRAY(uint64_t) starts;
	struct callchains chains;
	pthread_mutex_t mutex;
};

static void hold_scan_fini(struct hold_scan *scan)
{
	ARRAY_FREE(&scan->holds);
	ARRAY_FREE(&scan->starts);
	callchains_fini(&scan->chains);
}

static void offer_sample(struct hold_scan *scan, const struct mem_sample *sample)
{
	size_t begun =
		count_up_to(scan->starts.items, scan->starts.count, sample->time_ns + BESIDE_NS);

	if (!begun)
		return;
	struct sampled_hold *hold = &scan->holds.items[begun - 1];
	uint64_t time_ns = sample->time_ns;
	uint64_t distance_ns = time_ns < hold->from_ns ? hold->from_ns - time_ns :
							 time_ns - MIN(time_ns, hold->until_ns);

	if (distance_ns > BESIDE_NS ||
	    (uint64_t)sample->tid != scan->times->waits.items[hold->wait].key.holder_tid)
		return;
	pthread_mutex_lock(&scan->mutex);
	if (!hold->stack.depth || distance_ns < hold->distance_ns ||
	    (distance_ns == hold->distance_ns && time_ns < hold->sample_ns)) {
		hold->distance_ns = distance_ns;
		hold->sample_ns = time_ns;
		hold->stack = mapped_stack_of_sample(&scan->chains, sample);
	}
	pthread_mutex_unlock(&scan->mutex);
}

static bool offer_samples(void *context, unsigned worker UNUSED, const struct mem_sample *samples,
			  size_t count, struct error *err UNUSED)
{
	for (size_t i = 0; i < count; i++)
		if (samples[i].role == ROLE_MEASURED && samples[i].time_ns != TIME_UNKNOWN)
			offer_sample(context, &samples[i]);
	return true;
}

/* Samplers pause, so the holds that have a sample stand for the others, within reason. */
static double seconds_of_a_hold(const struct lock_tally *lock)
{
	return lock->running_holder_seconds /
	       fmax((double)lock->sampled_holds, (double)lock->holds / HOLDS_FOR_A_SAMPLE);
}

static bool add_running_holders(struct lock_search *search, struct error *err)
{
	struct thread_account *account = search->account;
	SCOPED(hold_scan) holds = { &account->times, .mutex = PTHREAD_MUTEX_INITIALIZER };
	struct scan scan = { .stage = "Finding holders",
			     .consume = offer_samples,
			     .context = &holds,
			     .callers = true };

	ARRAY_FOR_EACH(hold, &account->times.holds) {
		if (!account->waits[hold->wait].kind.names_holder)
			continue;
		lock_of(search, hold->wait)->holds++;
		ARRAY_PUSH(&holds.holds,
			   (struct sampled_hold){ hold->from_ns, hold->until_ns, hold->wait });
	}
	if (!holds.holds.count)
		return true;
	sort_by_key(holds.holds.items, holds.holds.count, sizeof(*holds.holds.items));
	ARRAY_FOR_EACH(hold, &holds.holds)
		ARRAY_PUSH(&holds.starts, hold->from_ns);
	if (!callchains_init(&holds.chains, account->recording, err) ||
	    !scan_parallel(account->recording, &scan, err))
		return false;
	ARRAY_FOR_EACH(hold, &holds.holds)
		lock_of(search, hold->wait)->sampled_holds += hold->stack.depth > 0;
	ARRAY_FOR_EACH(hold, &holds.holds) {
		struct lock_tally *lock = lock_of(search, hold->wait);

		if (hold->stack.depth)
			add_holder(search, lock, &hold->stack,
				   (struct code_site){ .approximate = hold->distance_ns > 0,
						       .share = seconds_of_a_hold(lock) });
	}
	return true;
}

/* ---- The view. */

/* Rust's locks are named down to their futex, "ROWS.inner.futex", but the user knows "ROWS". */
static const char *whole_lock_name(const struct access_place *place, const char *futex_name)
{
	for (const struct path_step *step = place->steps; step < place->steps + place->step_count;
	     step++)
		if (step->parent->is_library && step->parent->language == LANGUAGE_RUST &&
		    (strstr(step->parent->name, "Mutex") || strstr(step->parent->name, "RwLock")) &&
		    !strstr(step->parent->name, "ArcInner"))
			return step->parent_name;
	return futex_name;
}

static void name_lock(struct thread_account *account, const struct lock_tally *tally,
		      struct waited_lock *lock)
{
	const struct machine *machine = &account->recording->machine;
	int32_t tid = account->threads[tally->longest->key.thread].tid;
	uint64_t time_ns = tally->longest->first_ns, offset = lock->address % machine->line_size;
	const struct task *task = timeline_task(machine->timeline, tid, time_ns);

	if (!task)
		return;
	struct access_site site = { .data = timeline_mapping(machine->timeline, task->owner,
							     lock->address, time_ns),
				    .addr = lock->address,
				    .owner = task->owner,
				    .pid = lock->pid,
				    .tid = tid,
				    .first_ns = time_ns,
				    .last_ns = time_ns };
	struct line_use use = { .address = lock->address - offset,
				.line_size = machine->line_size,
				.sites = &site,
				.site_count = 1 };
	struct line_access access = { .offset = offset,
				      .size = sizeof(uint32_t),
				      .size_origin = SIZE_FROM_SAMPLE };
	struct line_detail detail = { .accesses = &access, .access_count = 1 };

	naming_describe(account->naming, &use, &detail, &account->arena);
	const struct line_object *object = detail.data.places[0].object;

	lock->data = whole_lock_name(detail.data.places, access.data);
	if (!object)
		return;
	lock->alloc_site = object->alloc_site;
	if (!lock->data && lock->alloc_site)
		lock->data = arena_printf(&account->arena, "allocated at %s", lock->alloc_site);
}

static int compare_locks(const void *left, const void *right)
{
	const struct lock_tally *a = *(const struct lock_tally *const *)left,
				*b = *(const struct lock_tally *const *)right;

	return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds) : COMPARE(a, b);
}

static struct waited_lock describe_lock(const struct lock_tally *tally, struct arena *arena)
{
	struct waited_lock lock = {
		.kind = tally->kind.lock,
		.pid = (int32_t)tally->key.pid,
		.address = tally->key.address,
		.wait_seconds = tally->seconds,
		.polls = tally->polls,
		.waiting_threads = tally->threads.ids.count,
		.waiters = site_tally_shares(&tally->waiters, tally->seconds, arena),
		.holders = site_tally_shares(&tally->holders, tally->seconds, arena)
	};
	double explained = 0;

	for (size_t i = 0; i < lock.holders.count; i++)
		explained += lock.holders.items[i].share;
	if (explained < 0.5)
		lock.why_no_holder =
			tally->running_holder_seconds < tally->seconds / 2 ?
				tally->kind.why_no_holder :
				"No sample shows where its holders were: they held it briefly, were in the kernel, or were waiting for a CPU.";
	return lock;
}

static void list_locks(struct lock_view *view, struct lock_search *search)
{
	struct thread_account *account = search->account;
	SCOPED_ARRAY ARRAY(const struct lock_tally *) order = { 0 };

	HASH_FOR_EACH(tally, &search->locks, struct lock_tally)
		if (tally->seconds > 0)
			ARRAY_PUSH(&order, tally);
	ARRAY_SORT(&order, compare_locks);
	struct waited_lock *locks = ARENA_NEW(&account->arena, struct waited_lock, order.count);

	for (size_t i = 0; i < order.count; i++) {
		locks[i] = describe_lock(order.items[i], &account->arena);
		name_lock(account, order.items[i], &locks[i]);
	}
	view->locks = locks;
	view->lock_count = order.count;
}

bool locks_find(struct lock_view *view, struct thread_account *account, struct error *err)
{
	SCOPED(lock_search) search = { account };
	struct lock_tally *lock;

	*view = (struct lock_view){ account->origin, account->sees_locks,
				    .wait_seconds = account->all.seconds[STATE_LOCK_WAIT],
				    .working_seconds = time_split_working(&account->all) };
	for (size_t i = 0; i < account->times.waits.count; i++)
		if ((lock = lock_of(&search, i)))
			add_waiter(&search, lock, i);
	/* Holders are recognised by the waiters' functions, so they come second. */
	for (size_t i = 0; i < account->times.waits.count; i++)
		if ((lock = lock_of(&search, i)))
			add_polled_holder(&search, lock, i);
	if (!add_running_holders(&search, err))
		return false;
	list_locks(view, &search);
	return true;
}
