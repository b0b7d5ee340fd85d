// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/heap/tracker/log.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>
#include <unwind.h>

#include "util/record/heap/tracker/next.h"
#include "util/record/heap/tracker/ring.h"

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
		ring_write(tracker.channel, pid,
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

static struct channel *attach_channel(const char *address)
{
	char *rest;
	struct channel *channel = shmat(strtol(address, &rest, 10), NULL, 0);

	if ((intptr_t)channel == -1)
		return NULL;
	if (*rest == ':' && channel->token == strtoull(rest + 1, NULL, 10))
		return channel;
	shmdt(channel);
	return NULL;
}

void log_attach(void)
{
	const char *address = getenv(CHANNEL_VARIABLE);

	if (tracker.identity || !address)
		return;
	tracker.identity = next.mmap(NULL, sizeof(struct identity), PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (tracker.identity == MAP_FAILED ||
	    madvise(tracker.identity, sizeof(struct identity), MADV_WIPEONFORK))
		return;
	tracker.channel = attach_channel(address);
	if (tracker.channel)
		begin_image(HEAP_EXECUTED);
}

static inline void report(const struct heap_event *event, const uint64_t *returns)
{
	ring_write(tracker.channel,
		   atomic_load_explicit(&tracker.identity->pid, memory_order_relaxed), event,
		   returns);
}

struct stack {
	uint64_t returns[BLOCK_MAX_STACK_DEPTH]; /* the caller is there from the start */
	uint16_t depth; /* 0 until the unwinder has reached it */
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *context)
{
	struct stack *stack = context;
	uintptr_t address = _Unwind_GetIP(frame);

	if (stack->depth ? address && !code_range_has(next.tracker, address) :
			   address == stack->returns[0])
		stack->returns[stack->depth++] = address;
	return stack->depth < BLOCK_MAX_STACK_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* The unwinder is our own static copy: backtrace() would load one, and that allocates. */
__attribute__((noinline)) static void report_with_stack(struct heap_event *event, uint64_t caller)
{
	struct stack stack = { .returns = { caller } };
	int saved_errno = errno;

	_Unwind_Backtrace(add_frame, &stack);
	errno = saved_errno;
	event->depth = MAX(stack.depth, 1);
	report(event, stack.returns);
}

static inline bool caller_suffices(uint32_t image, uint64_t caller)
{
	uint64_t key = channel_caller_key(image, caller);
	_Atomic uint64_t *slots = &tracker.channel->sufficient[channel_caller_slot(key)];

	return atomic_load_explicit(&slots[0], memory_order_relaxed) == key ||
	       atomic_load_explicit(&slots[1], memory_order_relaxed) == key;
}

void *log_allocated(void *block, size_t size, enum block_kind kind, uintptr_t caller)
{
	struct heap_event event = { .operation = HEAP_ALLOCATED,
				    .image = block ? current_image() : 0,
				    .address = (uintptr_t)block,
				    .size = size,
				    .kind = kind,
				    .depth = 1 };

	if (!event.image || code_range_has(next.tracker, caller) ||
	    code_range_has(next.plain_new, caller) || code_range_has(next.aligned_new, caller))
		return block;
	if (LIKELY(caller_suffices(event.image, caller)))
		report(&event, &(uint64_t){ caller });
	else
		report_with_stack(&event, caller);
	return block;
}

static inline void log_release(enum heap_operation operation, const void *start, size_t size)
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
