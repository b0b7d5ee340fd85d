// SPDX-License-Identifier: GPL-2.0-only
/* The wrapped calls. What does not concern a fake event goes on to the real kernel. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "tests/fake_kernel/kernel.h"

#define WRAPPED(name) extern __typeof__(name) __real_##name, __wrap_##name
WRAPPED(syscall);
WRAPPED(mmap64);
WRAPPED(munmap);
WRAPPED(ioctl);
WRAPPED(read);
WRAPPED(close);
WRAPPED(ppoll);
WRAPPED(uname);

enum {
	RUNNING_NS = 10000000 /* that every descriptor claims to have counted for */
};

static void unlock(pthread_mutex_t **lock)
{
	pthread_mutex_unlock(*lock);
}

#define HOLD_KERNEL()                                                                 \
	__attribute__((cleanup(unlock))) pthread_mutex_t *held UNUSED = &kernel.lock; \
	pthread_mutex_lock(&kernel.lock)

static int fail(int errnum)
{
	errno = errnum;
	return -1;
}

static struct fake_event *find_event(int fd)
{
	ARRAY_FOR_EACH(event, &kernel.events)
		if ((*event)->fd == fd)
			return *event;
	return NULL;
}

/* An eventfd stands in for each event, so that the descriptor limit is the real one. */
static int open_event(const struct perf_event_attr *attr, int pid, int cpu, int group_fd,
		      long flags)
{
	struct fake_event *event = xcalloc(1, sizeof(*event));

	script_load();
	memcpy(&event->attr, attr, PERF_ATTR_SIZE_VER7);
	event->in_cgroup = flags & PERF_FLAG_PID_CGROUP;
	event->tid = event->in_cgroup ? -1 : pid;
	event->cpu = cpu;
	event->leader = group_fd < 0 ? event : find_event(group_fd);
	event->enabled = !attr->disabled;
	event->id = ++kernel.last_id;
	int errnum = event->leader ? driver_admit(event) : EBADF;

	if (errnum || (event->fd = eventfd(0, 0)) < 0) {
		free(event);
		return fail(errnum ? errnum : EMFILE);
	}
	if (event->tid > 0)
		kernel.target_pid = pid;
	ARRAY_PUSH(&kernel.events, event);
	return event->fd;
}

/* The recorder's calibration, with software events on any CPU, needs the real kernel. */
long __wrap_syscall(long number, ...)
{
	va_list args;

	va_start(args, number);
	void *first = va_arg(args, void *);
	long rest[4];

	for (size_t i = 0; i < COUNT_OF(rest); i++)
		rest[i] = va_arg(args, long);
	va_end(args);
	if (number != SYS_perf_event_open ||
	    ((int)rest[1] == -1 && ((struct perf_event_attr *)first)->type == PERF_TYPE_SOFTWARE))
		return __real_syscall(number, first, rest[0], rest[1], rest[2], rest[3]);
	return open_event(first, rest[0], rest[1], rest[2], rest[3]);
}

void *__wrap_mmap64(void *address, size_t size, int prot, int flags, int fd, off64_t offset)
{
	struct fake_event *event = find_event(fd);

	if (!event)
		return __real_mmap64(address, size, prot, flags, fd, offset);
	void *mapped = ring_map(event, size, offset);

	if (mapped && event->driver == DRIVER_IBS && event->enabled)
		access_sample_recorder(event);
	return mapped ? mapped : MAP_FAILED;
}

int __wrap_munmap(void *address, size_t size)
{
	return ring_unmap(address) ? 0 : __real_munmap(address, size);
}

static int set_output(struct fake_event *event, const struct fake_event *owner)
{
	if (!owner || !owner->ring || event->ring || owner->cpu != event->cpu ||
	    owner->attr.clockid != event->attr.clockid)
		return fail(EINVAL);
	event->ring = owner->ring;
	return 0;
}

static int control(struct fake_event *event, unsigned long request, void *argument)
{
	HOLD_KERNEL();

	if (request == PERF_EVENT_IOC_SET_OUTPUT)
		return set_output(event, find_event((intptr_t)argument));
	if (request == PERF_EVENT_IOC_ID)
		*(uint64_t *)argument = event->id;
	else if (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE)
		event->enabled = request == PERF_EVENT_IOC_ENABLE;
	else
		return fail(ENOTTY);
	if (request == PERF_EVENT_IOC_DISABLE && event->owns_ring)
		ring_publish_trace(event);
	return 0;
}

int __wrap_ioctl(int fd, unsigned long request, ...)
{
	struct fake_event *event = find_event(fd);
	va_list args;

	va_start(args, request);
	void *argument = va_arg(args, void *);

	va_end(args);
	return event ? control(event, request, argument) : __real_ioctl(fd, request, argument);
}

ssize_t __wrap_read(int fd, void *bytes, size_t size)
{
	const struct fake_event *event = find_event(fd);

	if (!event)
		return __real_read(fd, bytes, size);
	const uint64_t values[] = { 0, RUNNING_NS, event->id, event->lost };

	memcpy(bytes, values, MIN(size, sizeof(values)));
	return MIN(size, sizeof(values));
}

int __wrap_close(int fd)
{
	ARRAY_FOR_EACH(event, &kernel.events) {
		if ((*event)->fd != fd)
			continue;
		free(*event);
		memmove(event, event + 1, (ARRAY_LAST(&kernel.events) - event) * sizeof(*event));
		kernel.events.count--;
		break;
	}
	return __real_close(fd);
}

static int report_wake_ups(struct pollfd *watched, nfds_t count)
{
	int ready = 0;

	for (nfds_t i = 0; i < count; i++) {
		struct fake_event *event = find_event(watched[i].fd);
		struct fake_ring *ring = event ? event->ring : NULL;

		watched[i].revents = ring && ring->woken ? POLLIN : 0;
		ready += watched[i].revents != 0;
		if (ring)
			ring->woken = false;
	}
	return ready;
}

/* Until the script is over, the recorder does not learn that its command has ended. */
int __wrap_ppoll(struct pollfd *watched, nfds_t count, const struct timespec *timeout,
		 const sigset_t *mask)
{
	HOLD_KERNEL();

	if (flood_await_wake_up(timeout) || script_run_until_wake_up())
		return report_wake_ups(watched, count);
	return __real_ppoll(watched, count, timeout, mask);
}

int __wrap_uname(struct utsname *system)
{
	int result = __real_uname(system);

	script_load();
	snprintf(system->machine, sizeof(system->machine), "%s",
		 step_text(kernel.settings, "arch"));
	snprintf(system->release, sizeof(system->release), "fake");
	snprintf(system->nodename, sizeof(system->nodename), "fake");
	return result;
}
