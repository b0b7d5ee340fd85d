// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/heap/tracker/log.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unwind.h>

#include "util/record/heap/channel.h"
#include "util/record/heap/tracker/frames.h"

enum {
	DOORBELL_WORDS = CHANNEL_RING_WORDS / 4,
	PREFETCH_WORDS = 64,
	PAUSE_NS = 100 * 1000 * 1000,
};

#define MAX_STUCK_NS (UINT64_C(4) * NS_PER_SECOND)

/* On a page that every kind of fork wipes, also those that skip pthread_atfork() handlers. */
struct identity {
	_Atomic uint32_t image;
	_Atomic int32_t pid;
};

#define IMAGE_UNTRACKED UINT32_MAX

static struct {
	_Alignas(CHANNEL_APART) struct channel *channel;
	struct identity *identity;
} tracker;

static inline bool try_lock(struct channel_ring *ring, int32_t pid)
{
	int32_t nobody = 0;

	return atomic_compare_exchange_strong_explicit(&ring->holder, &nobody, pid,
						       memory_order_acquire, memory_order_relaxed);
}

static inline void unlock(struct channel_ring *ring)
{
	atomic_store_explicit(&ring->holder, 0, memory_order_release);
}

static inline struct channel_ring *lock_ring(struct channel *channel, int32_t pid)
{
	uint32_t cpus = channel->ring_count / 2, cpu = sched_getcpu();

	if (UNLIKELY(cpu >= cpus))
		cpu %= cpus;
	if (LIKELY(try_lock(&channel->rings[cpu], pid)))
		return &channel->rings[cpu];
	for (uint32_t i = 0; i < cpus; i++) {
		struct channel_ring *spare = &channel->rings[cpus + (cpu + i) % cpus];

		if (!atomic_load_explicit(&spare->holder, memory_order_relaxed) &&
		    try_lock(spare, pid))
			return spare;
	}
	return NULL;
}

static inline bool has_room(struct channel_ring *ring, uint64_t new_head)
{
	if (UNLIKELY(new_head - ring->known_tail > CHANNEL_RING_WORDS))
		ring->known_tail = atomic_load_explicit(&ring->tail, memory_order_acquire);
	return new_head - ring->known_tail <= CHANNEL_RING_WORDS;
}

static void wake_recorder(struct channel *channel)
{
	int saved_errno = errno;

	channel_ring_doorbell(channel);
	errno = saved_errno;
}

enum write_result {
	WRITTEN,
	RING_IS_FULL,
	RINGS_ARE_LOCKED,
};

static ALWAYS_INLINE enum write_result try_write(struct channel *channel, int32_t pid,
						 const struct heap_event *event,
						 const uint64_t *returns)
{
	struct channel_ring *ring = lock_ring(channel, pid);

	if (UNLIKELY(!ring))
		return RINGS_ARE_LOCKED;
	uint64_t head = atomic_load_explicit(&ring->head, memory_order_relaxed);
	uint64_t new_head = head + HEAP_EVENT_WORDS + event->depth;
	uint64_t *at = channel_ring_at(ring, head);
	bool fits = has_room(ring, new_head);

	if (LIKELY(fits)) {
		uint64_t stamp = channel_stamp(channel->ticks);

		/* Stamping @event first would make the copy wait for that store: 6 ns. */
		memcpy(at, event, sizeof(*event));
		at[offsetof(struct heap_event, stamp) / sizeof(*at)] = stamp;
		for (size_t i = 0; i < event->depth; i++)
			at[HEAP_EVENT_WORDS + i] = returns[i];
		atomic_store_explicit(&ring->head, new_head, memory_order_release);
	}
	unlock(ring);
	/* The next lock waits for our stores, and they for lines that the recorder has read. */
	__builtin_prefetch(channel_ring_at(ring, head + PREFETCH_WORDS), 1);
	if (UNLIKELY(fits && head / DOORBELL_WORDS != new_head / DOORBELL_WORDS))
		wake_recorder(channel);
	return fits ? WRITTEN : RING_IS_FULL;
}

/* Not nanosleep(): a thread must not be cancelled inside malloc(). Returns the time that it took.
 */
static uint64_t wait_for_drain(struct channel *channel, uint32_t drains)
{
	uint64_t start_ns = channel_now_ns();

	channel->has_waiters = true;
	syscall(SYS_futex, &channel->drains, FUTEX_WAIT, drains,
		&(struct timespec){ .tv_nsec = PAUSE_NS }, NULL, 0);
	/* No more counts, so that a job that was stopped from the shell goes on afterwards. */
	uint64_t waited_ns = MIN(channel_now_ns() - start_ns, PAUSE_NS);

	channel->waited_ns += waited_ns;
	return waited_ns;
}

/*
 * Sleeps between tries: hundreds of polling threads would starve the recorder and the holders of
 * the locks. If the recorder is gone, or nothing moves for some seconds, it closes the channel.
 */
static void write_when_possible(struct channel *channel, int32_t pid,
				const struct heap_event *event, const uint64_t *returns)
{
	int saved_errno = errno;

	for (uint64_t stuck_ns = 0; !channel->closed_ns;) {
		uint32_t drains = channel->drains;
		enum write_result result = try_write(channel, pid, event, returns);

		if (result == WRITTEN)
			break;
		if (result == RING_IS_FULL && !channel->has_waiters)
			channel_ring_doorbell(channel);
		stuck_ns += wait_for_drain(channel, drains);
		if (channel->drains != drains && result == RING_IS_FULL)
			stuck_ns = 0;
		else if (stuck_ns > MAX_STUCK_NS ||
			 (kill(channel->recorder_pid, 0) && errno == ESRCH))
			atomic_compare_exchange_strong(&channel->closed_ns, &(uint64_t){ 0 },
						       channel_now_ns());
	}
	errno = saved_errno;
}

/* Publishes @event with the time and its return addresses. */
static ALWAYS_INLINE void write_event(int32_t pid, const struct heap_event *event,
				      const uint64_t *returns)
{
	if (UNLIKELY(try_write(tracker.channel, pid, event, returns) != WRITTEN))
		write_when_possible(tracker.channel, pid, event, returns);
}

/* In another namespace our pid is not the one in the samples. */
static bool shares_pids_with_recorder(void)
{
	uint64_t own = channel_own_pid_namespace(), wanted = tracker.channel->pid_namespace;

	return !own || !wanted || own == wanted;
}

/* Threads may race here after a fork; the loser's image stays empty. */
static uint32_t begin_image(enum heap_operation how)
{
	int saved_errno = errno;
	uint32_t image = IMAGE_UNTRACKED, earlier = 0;
	int32_t pid = getpid();

	if (shares_pids_with_recorder()) {
		if (how == HEAP_EXECUTED)
			channel_release_rings(tracker.channel, tracker.channel->ring_count, pid);
		image = atomic_fetch_add(&tracker.channel->image_count, 1) + 1;
		write_event(
			pid,
			&(struct heap_event){ .operation = how, .image = image, .address = pid },
			NULL);
	}
	errno = saved_errno;
	tracker.identity->pid = pid;
	return atomic_compare_exchange_strong(&tracker.identity->image, &earlier, image) ? image :
											   earlier;
}

/* 0 if nothing is to be reported. */
static inline uint32_t current_image(void)
{
	if (!tracker.channel ||
	    atomic_load_explicit(&tracker.channel->closed_ns, memory_order_relaxed))
		return 0;
	uint32_t image = atomic_load_explicit(&tracker.identity->image, memory_order_acquire);

	if (UNLIKELY(!image))
		image = begin_image(HEAP_FORKED);
	return image == IMAGE_UNTRACKED ? 0 : image;
}

/* Not strtoull(), for which newer headers substitute a symbol that only newer glibc has. */
static uint64_t take_number(const char **text)
{
	uint64_t number = 0;

	for (; **text >= '0' && **text <= '9'; ++*text)
		number = 10 * number + (**text - '0');
	*text += **text == ':';
	return number;
}

static struct channel *attach_channel(void)
{
	const char *address = getenv(CHANNEL_VARIABLE);

	if (!address)
		return NULL;
	struct channel *channel = shmat((int)take_number(&address), NULL, 0);

	if ((intptr_t)channel == -1)
		return NULL;
	if (channel->token == take_number(&address))
		return channel;
	shmdt(channel);
	return NULL;
}

static void start_tracking(void)
{
	if (tracker.identity || !getenv(CHANNEL_VARIABLE))
		return;
	tracker.identity = next.mmap(NULL, sizeof(struct identity), PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (tracker.identity == MAP_FAILED ||
	    madvise(tracker.identity, sizeof(struct identity), MADV_WIPEONFORK))
		return;
	tracker.channel = attach_channel();
	if (!tracker.channel)
		return;
	if (next.mode == NEXT_MUSL)
		tracker.channel->met_musl = true;
	if (next.preempted)
		tracker.channel->met_own_malloc = true;
	begin_image(HEAP_EXECUTED);
}

static void report_sanitizer(void)
{
	struct channel *channel = attach_channel();

	if (!channel)
		return;
	channel->met_sanitizer = true;
	shmdt(channel);
}

bool log_start(void)
{
	int saved_errno = errno;

	next_look_up();
	if (next.mode && next.mode != NEXT_SANITIZER)
		start_tracking();
	errno = saved_errno;
	return next.mode;
}

/* The first allocation may come before the C library has set up the environment, or never. */
__attribute__((constructor)) static void start_at_the_latest(void)
{
	int saved_errno = errno;

	log_start();
	if (next.mode == NEXT_SANITIZER)
		report_sanitizer();
	errno = saved_errno;
}

static ALWAYS_INLINE void report(const struct heap_event *event, const uint64_t *returns)
{
	write_event(atomic_load_explicit(&tracker.identity->pid, memory_order_relaxed), event,
		    returns);
}

static inline bool caller_suffices(uint32_t image, uint64_t caller)
{
	uint64_t key = channel_caller_key(image, caller);
	_Atomic uint64_t *slots = &tracker.channel->sufficient[channel_caller_slot(key)];

	return atomic_load_explicit(&slots[0], memory_order_relaxed) == key ||
	       atomic_load_explicit(&slots[1], memory_order_relaxed) == key;
}

struct call_stack {
	uint32_t image;
	uint8_t depth;
	bool suffices; /* it ends at a caller that the recorder has accepted */
	uint64_t returns[BLOCK_MAX_STACK_DEPTH];
};

/* Returns whether the walk should go on. */
static inline bool add_return(struct call_stack *stack, uintptr_t address)
{
	if (code_range_has(next.tracker, address))
		return true;
	stack->returns[stack->depth++] = address;
	/* The first has been looked up already. */
	stack->suffices = stack->depth > 1 && caller_suffices(stack->image, address);
	return !stack->suffices && stack->depth < BLOCK_MAX_STACK_DEPTH;
}

/* False if it met a frame that only libgcc can step over. */
static ALWAYS_INLINE bool walk_with_cached_rules(struct call_stack *stack)
{
	struct frame_cursor frame;
	enum frame_kind kind;

	if (!frame_start(&frame))
		return false;
	do
		kind = frame_step(&frame);
	while (kind >= FRAME_FROM_SP && add_return(stack, frame.ip));
	return kind != FRAME_UNUSUAL;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *stack)
{
	uintptr_t address = _Unwind_GetIP(frame);

	return address && add_return(stack, address) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* It is our own static copy: backtrace() would load one, and that allocates. */
static void walk_with_libgcc(struct call_stack *stack)
{
	int saved_errno = errno;

	stack->depth = 0;
	_Unwind_Backtrace(add_frame, stack);
	errno = saved_errno;
}

/* The operators' own calls are reported further out. Without stacks, musl's would name no site. */
static inline bool is_inner_call(uintptr_t caller)
{
	return code_range_has(next.tracker, caller) || code_range_has(next.plain_new, caller) ||
	       code_range_has(next.aligned_new, caller) ||
	       (next.mode == NEXT_MUSL && code_range_has(next.allocator, caller));
}

void *log_allocated(void *block, size_t size, enum block_kind kind, uintptr_t caller)
{
	struct call_stack stack;

	stack.image = block ? current_image() : 0;
	if (!stack.image || is_inner_call(caller))
		return block;
	stack.depth = 0;
	stack.suffices = next.mode == NEXT_MUSL || caller_suffices(stack.image, caller);
	if (!stack.suffices && !walk_with_cached_rules(&stack))
		walk_with_libgcc(&stack);
	stack.returns[0] = caller;
	report(&(struct heap_event){ .operation = HEAP_ALLOCATED,
				     .image = stack.image,
				     .address = (uintptr_t)block,
				     .size = size,
				     .kind = kind,
				     .depth = MAX(stack.depth, 1),
				     .suffices = stack.suffices },
	       stack.returns);
	return block;
}

static ALWAYS_INLINE void log_release(enum heap_operation operation, const void *start, size_t size)
{
	struct heap_event event = { .operation = operation,
				    .image = start ? current_image() : 0,
				    .address = (uintptr_t)start,
				    .size = size };

	if (event.image)
		report(&event, NULL);
}

void log_freed(const void *block)
{
	log_release(HEAP_FREED, block, 0);
}

void log_unmapped(const void *start, size_t size)
{
	log_release(HEAP_UNMAPPED, start, size);
}
