// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/time/futex_kind.h"

#include <linux/futex.h>

#include "util/symbol/own_code.h"

enum {
	CONTENDED = 2, /* what nearly every futex lock holds while it has sleepers */
	FUTEX_LOCK_PI_MONOTONIC = 13, /* FUTEX_LOCK_PI2, which older headers lack */
	GLIBC_RWLOCK_FUTEXES = 8, /* the offset of the pair that readers and writers sleep on */
};

enum waiting_in {
	IN_UNKNOWN,
	IN_OTHER, /* no lock: there is nothing to do until another thread says so */
	IN_GO,
	IN_MUTEX,
	IN_GLIBC_RWLOCK,
	IN_RUST_MUTEX,
	IN_RUST_READ,
	IN_RUST_WRITE,
	IN_ALLOCATOR,
};

/* The innermost function that has one of these in its name decides, by the first row that fits. */
static const struct {
	const char *part;
	enum waiting_in what;
} signs[] = {
	{ "runtime.futex", IN_GO },
	{ "pthread_cond_", IN_OTHER },
	{ "Condvar", IN_OTHER },
	{ "condition_variable", IN_OTHER },
	{ "arrier", IN_OTHER },
	{ "join", IN_OTHER },
	{ "sem_", IN_OTHER },
	{ "park", IN_OTHER },
	{ "pthread_rwlock_", IN_GLIBC_RWLOCK },
	{ "read_contended", IN_RUST_READ },
	{ "write_contended", IN_RUST_WRITE },
	{ "lock_contended", IN_RUST_MUTEX },
	{ "mutex_lock", IN_MUTEX },
	{ "mutex_timedlock", IN_MUTEX },
	{ "mutex_clocklock", IN_MUTEX },
	{ "malloc", IN_ALLOCATOR },
	{ "calloc", IN_ALLOCATOR },
	{ "realloc", IN_ALLOCATOR },
	{ "free", IN_ALLOCATOR },
};

/* The program's own names say nothing of what its libraries do, so the search ends at them. */
static enum waiting_in find_sign(const struct mapped_stack *stack, struct symbols *symbols)
{
	struct source_frame functions[INLINED_MAX], own;

	for (size_t frame = 0; frame < stack->depth; frame++) {
		size_t count = mapped_stack_functions(stack, frame, symbols, functions);
		bool is_own = own_code_at(symbols, stack->frames[frame].code,
					  stack->frames[frame].addr, &own);

		for (size_t i = 0; i < count; i++) {
			if (is_own &&
			    own_code_has_function(functions[i].function, functions[i].path))
				break;
			for (size_t sign = 0; sign < COUNT_OF(signs); sign++)
				if (strstr(functions[i].function, signs[sign].part))
					return signs[sign].what;
		}
		if (is_own)
			break;
	}
	return IN_UNKNOWN;
}

static bool is_in_module(const struct mapped_stack *stack, size_t frame, struct symbols *symbols,
			 const char *prefix)
{
	return frame < stack->depth &&
	       !strncmp(symbols_module(symbols, stack->frames[frame].code), prefix, strlen(prefix));
}

bool function_name_locks(const char *name)
{
	return strstr(name, "_lock") || strstr(name, "::lock") || strstr(name, "_rwlock_");
}

/* The C library's internal lock, or one that the program built and gave a telling name. */
static bool is_in_lock_function(const struct mapped_stack *stack, struct symbols *symbols)
{
	struct source_frame functions[INLINED_MAX];

	for (size_t frame = 0; frame < MIN(stack->depth, 2); frame++)
		for (size_t i = mapped_stack_functions(stack, frame, symbols, functions); i--;)
			if (function_name_locks(functions[i].function))
				return true;
	return false;
}

static const char changed_hands[] = "It changed hands too quickly for its holders to be seen.";
static const char no_owner[] = "A lock of this kind does not record who holds it.";

struct futex_kind futex_kind_of(const struct futex_wait *wait, const struct mapped_stack *stack,
				struct symbols *symbols)
{
	int command = (int)wait->key.operation & FUTEX_CMD_MASK;
	bool plain_lock = command == FUTEX_WAIT && wait->key.value == CONTENDED;
	uint64_t address = wait->key.address;
	enum waiting_in sign = find_sign(stack, symbols);

	if (sign == IN_GO)
		return (struct futex_kind){
			.runtime_note =
				"Go parks goroutines itself, so waits for a sync.Mutex are not seen here: its own mutex profile (runtime/pprof) has them."
		};
	if (is_in_module(stack, 1, symbols, "libjvm") || is_in_module(stack, 2, symbols, "libjvm"))
		return (struct futex_kind){
			.runtime_note =
				"The JVM parks threads on condition variables, so waits for a Java lock count as other waiting: Flight Recorder has them."
		};
	/* This comes first: on its way out of a condition variable, a thread takes the mutex again.
	 */
	if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI_MONOTONIC || sign == IN_MUTEX ||
	    (plain_lock && wait->key.holder_tid))
		return (struct futex_kind){ "mutex", address, true, changed_hands };
	if (sign == IN_GLIBC_RWLOCK)
		return (struct futex_kind){
			"read-write lock", (address & ~UINT64_C(7)) - GLIBC_RWLOCK_FUTEXES, true,
			"Only a writer is recorded as its holder, so readers held it, or it changed hands too quickly."
		};
	if (sign == IN_RUST_MUTEX)
		return (struct futex_kind){ "mutex", address, false, no_owner };
	/* Writers sleep on the word after the state. */
	if (sign == IN_RUST_READ || sign == IN_RUST_WRITE)
		return (struct futex_kind){ "read-write lock",
					    address - (sign == IN_RUST_WRITE ? 4 : 0), false,
					    no_owner };
	if (sign == IN_ALLOCATOR && plain_lock)
		return (struct futex_kind){ "allocator's lock", address, false, no_owner };
	/* libgomp marks a contended lock with -1, which its barriers never wait for. */
	if (command == FUTEX_WAIT && wait->key.value == UINT32_MAX &&
	    is_in_module(stack, 0, symbols, "libgomp"))
		return (struct futex_kind){ "OpenMP lock", address, false, no_owner };
	if (sign == IN_UNKNOWN && plain_lock && is_in_lock_function(stack, symbols))
		return (struct futex_kind){ "lock", address, false, no_owner };
	return (struct futex_kind){ 0 };
}
