// SPDX-License-Identifier: GPL-2.0-only
/*
 * To the kernel, a request to stop looks like a pending signal, and a traced thread is also woken
 * by signals that it ignores. Most system calls restart by themselves afterwards. Two kinds do not:
 *
 * - Some waits fail with EINTR: epoll_wait(), sigtimedwait(), sockets with a timeout. The thread is
 *   moved back to make the call again. That would start its timeout afresh, so the tracer keeps the
 *   deadline, interrupts the call then, and gives it the result of a timeout.
 * - A transfer that has moved some bytes returns their count. The thread is made to ask for the
 *   rest, and then gets its own registers back, with the sum.
 *
 *     the program     write(5, p, 1000)                                              = 1000
 *     the kernel      write(5, p, 1000) = 300, stop    write(5, p + 300, 700) = 700
 *
 * If a signal with a handler, or job control, comes in between, the call would have ended there
 * anyway, and so it does.
 */
#include "util/record/ptrace/call_repair.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#include "util/base/clock.h"
#include "util/base/scoped.h"
#include "util/record/describe/processes.h"
#include "util/record/hook.h"
#include "util/record/soft/resolve/live_memory.h"

enum {
	/* The kernel's own codes for a call that is to be restarted. Only a tracer sees them. */
	FIRST_RESTART_ERROR = 512,
	LAST_RESTART_ERROR = 516,
	MEMORY_DEVICES = 1, /* the major number of /dev/zero and /dev/urandom */
	MAX_TRANSFER_BYTES = 0x7fff0000, /* the kernel ends any transfer at about this size */
	ONCE_ONLY_FLAGS = MSG_OOB | MSG_FASTOPEN | MSG_ZEROCOPY, /* act on each call */
	MAX_TIMEOUT_SECONDS = 1 << 30,
};

struct timed_call {
	long number;
	unsigned timeout_argument;
	bool in_milliseconds; /* else it points to a struct timespec */
	int result_of_timeout;
};

static const struct timed_call timed_calls[] = {
#ifdef SYS_epoll_wait
	{ SYS_epoll_wait, 3, true, 0 },
#endif
#ifdef SYS_semtimedop
	{ SYS_semtimedop, 3, false, -EAGAIN },
#endif
	{ SYS_epoll_pwait, 3, true, 0 },
	{ SYS_epoll_pwait2, 3, false, 0 },
	{ SYS_rt_sigtimedwait, 2, false, -EAGAIN },
	{ SYS_io_getevents, 4, false, 0 },
};

static const struct timed_call *find_timed_call(long number)
{
	for (size_t i = 0; i < COUNT_OF(timed_calls); i++)
		if (timed_calls[i].number == number)
			return &timed_calls[i];
	return NULL;
}

static bool read_whole(int32_t tid, uint64_t addr, void *bytes, size_t size)
{
	return live_memory_read(tid, addr, bytes, size) == size;
}

/* 0 if the call has none. */
static uint64_t deadline_of(int32_t tid, const struct system_call *call, uint64_t began_ns)
{
	const struct timed_call *timed = find_timed_call(call->number);
	uint64_t argument = timed ? call->arguments[timed->timeout_argument] : 0;
	struct timespec timeout;

	if (timed && timed->in_milliseconds)
		return (int)argument > 0 ? began_ns + (uint64_t)(int)argument * NS_PER_MS : 0;
	if (!argument || !read_whole(tid, argument, &timeout, sizeof(timeout)) ||
	    timeout.tv_sec > MAX_TIMEOUT_SECONDS)
		return 0;
	return began_ns + (uint64_t)timeout.tv_sec * NS_PER_SECOND + timeout.tv_nsec;
}

static bool is_memory_device(int32_t tid, uint64_t fd)
{
	SCOPED_FREE char *path = xasprintf("/proc/%d/fd/%d", tid, (int)fd);
	struct stat status;

	/* Minor 11 is the kernel's log, of which each read gives one line. */
	return !stat(path, &status) && S_ISCHR(status.st_mode) &&
	       major(status.st_rdev) == MEMORY_DEVICES && minor(status.st_rdev) < 11;
}

static bool is_stream_socket(int32_t tid, uint64_t fd)
{
	SCOPED_FREE char *path = xasprintf("/proc/%d/fd/%d", tid, (int)fd);
	char protocol[32] = "";

	getxattr(path, "system.sockprotoname", protocol, sizeof(protocol) - 1);
	return strstr(protocol, "TCP") || !strcmp(protocol, "UNIX-STREAM");
}

/* For a call whose arguments at @buffer and after it are an address and a size. */
static bool skip_in_buffer(struct system_call *call, unsigned buffer, uint64_t bytes)
{
	uint64_t size = call->arguments[buffer + 1];

	call->arguments[buffer] += bytes;
	call->arguments[buffer + 1] -= bytes;
	return bytes < size;
}

/* The program's vector must not change, so each further piece of it gets a call of its own. */
static bool skip_in_vector(int32_t tid, struct system_call *call, uint64_t vector, uint64_t count,
			   uint64_t bytes)
{
	struct iovec pieces[IOV_MAX];

	if (count > IOV_MAX || !read_whole(tid, vector, pieces, count * sizeof(*pieces)))
		return false;
	for (const struct iovec *piece = pieces; piece < pieces + count; piece++) {
		call->arguments[1] = (uintptr_t)piece->iov_base;
		call->arguments[2] = piece->iov_len;
		if (skip_in_buffer(call, 1, bytes))
			return true;
		bytes -= piece->iov_len;
	}
	return false;
}

/*
 * The call that moves what @call has left after @bytes. False if nothing is left, or if a short
 * count is the call's normal result, as when reading a pipe: asking for more might then block.
 */
static bool rest_of_transfer(int32_t tid, const struct system_call *call, uint64_t bytes,
			     struct system_call *rest)
{
	const uint64_t *given = call->arguments;
	struct msghdr message;

	*rest = *call;
	if (bytes >= MAX_TRANSFER_BYTES)
		return false;
	switch (call->number) {
	case SYS_write:
		return skip_in_buffer(rest, 1, bytes);
	case SYS_sendto:
		return !(given[3] & ONCE_ONLY_FLAGS) && skip_in_buffer(rest, 1, bytes);
	case SYS_getrandom:
		return skip_in_buffer(rest, 0, bytes);
	case SYS_read:
		return skip_in_buffer(rest, 1, bytes) && is_memory_device(tid, given[0]);
	case SYS_recvfrom:
		return (given[3] & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL &&
		       skip_in_buffer(rest, 1, bytes) && is_stream_socket(tid, given[0]);
	case SYS_writev:
		*rest = (struct system_call){ SYS_write, { given[0] } };
		return skip_in_vector(tid, rest, given[1], given[2], bytes);
	case SYS_sendmsg:
		*rest = (struct system_call){ SYS_sendto, { given[0], 0, 0, given[2] } };
		return !(given[2] & ONCE_ONLY_FLAGS) &&
		       read_whole(tid, given[1], &message, sizeof(message)) &&
		       skip_in_vector(tid, rest, (uintptr_t)message.msg_iov, message.msg_iovlen,
				      bytes);
	default:
		return false;
	}
}

static void end_repair(struct call_repair *repair, int32_t tid, int64_t result)
{
	cpu_return_from_call(tid, &repair->returning,
			     repair->transferred ? (int64_t)repair->transferred : result);
	repair->phase = REPAIR_NONE;
	repair->deadline_ns = 0;
}

static void make_call(struct call_repair *repair, int32_t tid, const struct system_call *call)
{
	cpu_make_call(tid, &repair->returning, call);
	repair->phase = REPAIR_REWOUND;
}

/* Where the two look alike, the first argument tells a handler's return from the call itself. */
static bool is_sigreturn(struct call_repair *repair, const struct cpu_state *state,
			 const struct system_call *call)
{
	return cpu_traits.hides_sigreturn && state->ip == repair->signalled.ip &&
	       state->stack_pointer == repair->signalled.stack_pointer &&
	       call->arguments[0] != repair->signalled.first_argument;
}

/* Whether the thread is returning from a call that was cut short; if so, @next continues it. */
static bool find_damage(struct call_repair *repair, int32_t tid, const struct cpu_state *state,
			struct system_call *next)
{
	int64_t result = cpu_call_result(state);

	assert(repair->phase == REPAIR_NONE);
	if (!cpu_returning_call(tid, state, &repair->call) ||
	    is_sigreturn(repair, state, &repair->call))
		return false;
	repair->returning = *state;
	repair->transferred = MAX(result, 0);
	*next = repair->call;
	if (result > 0)
		return rest_of_transfer(tid, &repair->call, result, next);
	/* close() has released the descriptor, whatever it returns. */
	return result == -EINTR && repair->call.number != SYS_close;
}

static void begin_repair(struct call_repair *repair, int32_t tid, const struct system_call *next,
			 uint64_t active_ns)
{
	uint64_t now_ns = run_now_ns();

	repair->deadline_ns = deadline_of(tid, next, active_ns);
	/* A call that old would have timed out, so this is a later one. */
	if (repair->deadline_ns && repair->deadline_ns <= now_ns)
		repair->deadline_ns = deadline_of(tid, next, now_ns);
	make_call(repair, tid, next);
}

void call_repair_at_trap(struct call_repair *repair, int32_t tid, const struct cpu_state *state,
			 uint64_t active_ns)
{
	struct system_call next;

	if (!state->in_call && state->stack_pointer >= repair->signalled.stack_pointer)
		repair->signalled.ip = 0;
	if (repair->phase == REPAIR_NONE && find_damage(repair, tid, state, &next))
		begin_repair(repair, tid, &next, active_ns);
}

/* Untraced, the kernel drops such a signal without waking anybody. */
static bool is_ignored(int32_t tid, int number)
{
	struct task_status status;
	uint64_t bit = signal_bit(number);
	uint64_t by_default = signal_bit(SIGCHLD) | signal_bit(SIGCONT) | signal_bit(SIGURG) |
			      signal_bit(SIGWINCH);

	return task_status_read(&status, tid) &&
	       bit & (status.ignored_signals | (by_default & ~status.caught_signals));
}

static void note_signalled_call(struct call_repair *repair, int32_t tid)
{
	struct cpu_state state;
	struct system_call call;

	if (!cpu_read(tid, &state) || !cpu_returning_call(tid, &state, &call) ||
	    is_sigreturn(repair, &state, &call))
		return;
	repair->signalled.ip = state.ip;
	repair->signalled.stack_pointer = state.stack_pointer;
	repair->signalled.first_argument = call.arguments[0];
}

void call_repair_at_signal(struct call_repair *repair, int32_t tid, int number, uint64_t active_ns)
{
	struct cpu_state state;
	struct system_call next;

	if (call_repair_is_under_way(repair)) {
		if (!is_ignored(tid, number))
			end_repair(repair, tid, -EINTR);
	} else if (repair->phase == REPAIR_NONE && cpu_read(tid, &state) &&
		   find_damage(repair, tid, &state, &next) && is_ignored(tid, number)) {
		begin_repair(repair, tid, &next, active_ns);
	}
	if (cpu_traits.hides_sigreturn && !call_repair_is_under_way(repair))
		note_signalled_call(repair, tid);
}

void call_repair_at_group_stop(struct call_repair *repair, int32_t tid)
{
	if (call_repair_is_under_way(repair))
		end_repair(repair, tid, -EINTR);
	repair->phase = REPAIR_SUSPENDED;
}

static bool is_interruption(int64_t result)
{
	return result == -EINTR ||
	       (result <= -FIRST_RESTART_ERROR && result >= -LAST_RESTART_ERROR);
}

static void continue_transfer(struct call_repair *repair, int32_t tid, int64_t result)
{
	struct system_call rest;

	repair->transferred += MAX(result, 0);
	if ((result > 0 || is_interruption(result)) &&
	    rest_of_transfer(tid, &repair->call, repair->transferred, &rest))
		make_call(repair, tid, &rest);
	else
		end_repair(repair, tid, result);
}

static void continue_wait(struct call_repair *repair, int32_t tid, int64_t result)
{
	struct system_call rest;

	if (result > 0 && rest_of_transfer(tid, &repair->call, result, &rest))
		continue_transfer(repair, tid, result);
	else if (!is_interruption(result))
		end_repair(repair, tid, result);
	else if (repair->deadline_ns && run_now_ns() >= repair->deadline_ns)
		end_repair(repair, tid, find_timed_call(repair->call.number)->result_of_timeout);
	else
		make_call(repair, tid, &repair->call);
}

void call_repair_at_call(struct call_repair *repair, int32_t tid)
{
	struct cpu_state state;

	if (repair->phase == REPAIR_SUSPENDED)
		repair->phase = REPAIR_NONE;
	else if (repair->phase == REPAIR_REWOUND)
		repair->phase = REPAIR_IN_CALL;
	else if (repair->phase == REPAIR_NONE || !cpu_read(tid, &state))
		return;
	else if (repair->transferred)
		continue_transfer(repair, tid, cpu_call_result(&state));
	else
		continue_wait(repair, tid, cpu_call_result(&state));
}
