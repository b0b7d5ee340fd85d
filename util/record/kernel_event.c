// SPDX-License-Identifier: GPL-2.0-only
/*
 * This file alone sees the kernel tree's headers, whose perf_event_attr may be longer than the
 * one in the rest of the program. libperf's public interface hides descriptors, groups and rings
 * of their own, hence the internal headers.
 */
#include "util/record/kernel_event.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <internal/evsel.h>
#include <internal/mmap.h>
#include <internal/xyarray.h>
#include <perf/cpumap.h>
#include <perf/event.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>

#include "util/base/alloc.h"

struct kernel_event {
	struct perf_evsel *evsel;
	struct perf_mmap *ring; /* NULL until mapped */
	int32_t cpu;
};

static int *descriptor_of(const struct kernel_event *event)
{
	return xyarray__entry(event->evsel->fd, 0, 0);
}

static struct perf_evsel *new_evsel(const struct perf_event_attr *attr)
{
	struct perf_event_attr copy = { 0 };

	memcpy(&copy, attr, PERF_ATTR_SIZE_VER7);
	copy.size = PERF_ATTR_SIZE_VER7;
	libperf_init(NULL);
	return alloc_checked(perf_evsel__new(&copy));
}

/* The constructor that takes a list is the one whose name is the same in every release. */
static struct perf_cpu_map *new_cpu_map(int32_t cpu)
{
	char list[16];

	snprintf(list, sizeof(list), "%d", cpu);
	return cpu < 0 ? NULL : alloc_checked(perf_cpu_map__new(list));
}

/* Both return 0 or a negative errno. */
static int open_for_task(struct kernel_event *event, const struct event_place *place)
{
	struct perf_thread_map *threads = alloc_checked(perf_thread_map__new_dummy());
	struct perf_cpu_map *cpus = new_cpu_map(place->cpu);

	perf_thread_map__set_pid(threads, 0, place->tid);
	int result = perf_evsel__open(event->evsel, cpus, threads);

	perf_cpu_map__put(cpus);
	perf_thread_map__put(threads);
	return result;
}

/* libperf passes no flags to the system call, and a cgroup needs one. */
static int open_for_cgroup(struct kernel_event *event, const struct event_place *place)
{
	if (perf_evsel__alloc_fd(event->evsel, 1, 1))
		return -ENOMEM;
	int fd = syscall(SYS_perf_event_open, &event->evsel->attr, place->cgroup_fd, place->cpu,
			 place->leader ? kernel_event_fd(place->leader) : -1, PERF_FLAG_PID_CGROUP);

	*descriptor_of(event) = fd;
	return fd < 0 ? -errno : 0;
}

struct kernel_event *kernel_event_open(const struct perf_event_attr *attr,
				       const struct event_place *place)
{
	struct kernel_event *event = xcalloc(1, sizeof(*event));

	event->evsel = new_evsel(attr);
	event->cpu = place->cpu;
	if (place->leader)
		event->evsel->leader = place->leader->evsel;
	int result = place->cgroup_fd ? open_for_cgroup(event, place) : open_for_task(event, place);

	if (result) {
		kernel_event_close(event);
		errno = -result;
		return NULL;
	}
	fcntl(kernel_event_fd(event), F_SETFD, FD_CLOEXEC);
	return event;
}

void kernel_event_close(struct kernel_event *event)
{
	if (!event)
		return;
	if (event->ring)
		perf_mmap__munmap(event->ring);
	free(event->ring);
	perf_evsel__close(event->evsel);
	perf_evsel__delete(event->evsel);
	free(event);
}

int kernel_event_fd(const struct kernel_event *event)
{
	return *descriptor_of(event);
}

bool kernel_event_id(const struct kernel_event *event, uint64_t *id)
{
	return !ioctl(kernel_event_fd(event), PERF_EVENT_IOC_ID, id);
}

bool kernel_event_enable(struct kernel_event *event)
{
	return !perf_evsel__enable(event->evsel);
}

bool kernel_event_disable(struct kernel_event *event)
{
	return !perf_evsel__disable(event->evsel);
}

bool kernel_event_refresh(struct kernel_event *event, int times)
{
	return !ioctl(kernel_event_fd(event), PERF_EVENT_IOC_REFRESH, times);
}

bool kernel_event_totals(struct kernel_event *event, struct event_totals *totals)
{
	struct perf_counts_values values;

	if (perf_evsel__read(event->evsel, 0, 0, &values))
		return false;
	*totals = (struct event_totals){ .running_ns = values.run, .lost = values.lost };
	return true;
}

bool kernel_event_map(struct kernel_event *event, size_t pages)
{
	struct perf_mmap_param how = { .prot = PROT_READ | PROT_WRITE,
				       .mask = pages * sysconf(_SC_PAGESIZE) - 1 };

	if (!event->ring)
		event->ring = xcalloc(1, sizeof(*event->ring));
	perf_mmap__init(event->ring, NULL, false, NULL);
	if (perf_mmap__mmap(event->ring, &how, kernel_event_fd(event),
			    (struct perf_cpu){ event->cpu }))
		return false;
	/* With a single reference, libperf would unmap the ring as soon as it is empty. */
	refcount_set(&event->ring->refcnt, 2);
	return true;
}

bool kernel_event_redirect(struct kernel_event *event, const struct kernel_event *owner)
{
	return !ioctl(kernel_event_fd(event), PERF_EVENT_IOC_SET_OUTPUT, kernel_event_fd(owner));
}

struct perf_event_mmap_page *kernel_event_control_page(const struct kernel_event *event)
{
	return event->ring->base;
}

void kernel_event_drain(struct kernel_event *event, kernel_record_taker *take, void *context)
{
	union perf_event *record;

	if (perf_mmap__read_init(event->ring))
		return;
	/* Room is freed only afterwards, so a busy ring cannot keep this loop going. */
	while ((record = perf_mmap__read_event(event->ring)))
		take(context, record, record->header.size);
	perf_mmap__consume(event->ring);
	perf_mmap__read_done(event->ring);
}
