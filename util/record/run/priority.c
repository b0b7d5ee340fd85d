// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/priority.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/base/scoped.h"
#include "util/record/sysfs.h"

enum {
	HIGHEST_NICE = -20,
	/* From Linux 6.12 on, anybody may ask for short turns, and gets them sooner in exchange. */
	SHORT_TURN_NS = 100000,
};

/* The kernel's struct sched_attr, which older C libraries lack. */
struct scheduling {
	uint32_t size, policy;
	uint64_t flags;
	int32_t nice;
	uint32_t priority;
	uint64_t turn_ns, deadline_ns, period_ns;
};

static bool schedule(int32_t nice, uint64_t turn_ns)
{
	struct scheduling wanted = { sizeof(wanted), SCHED_OTHER, .nice = nice,
				     .turn_ns = turn_ns };

	return !syscall(SYS_sched_setattr, 0, &wanted, 0);
}

void priority_hasten(struct priority *before)
{
	if (sched_getscheduler(0) != SCHED_OTHER)
		return;
	before->nice = getpriority(PRIO_PROCESS, 0);
	before->changed = schedule(before->nice, SHORT_TURN_NS);
}

void priority_raise(const struct priority *before)
{
	if (before->changed)
		schedule(HIGHEST_NICE, SHORT_TURN_NS);
}

/* The file reads "LOAD LOAD LOAD RUNNABLE/ALL LAST_PID", and the caller is among the runnable. */
static long count_other_runnable_threads(void)
{
	SCOPED_FREE char *text = procfs_text("loadavg");
	const char *slash = text ? strchr(text, '/') : NULL;
	const char *space = slash ? memrchr(text, ' ', slash - text) : NULL;

	return space ? strtol(space, NULL, 10) - 1 : 0;
}

void priority_move_on(void)
{
	int cpu = sched_getcpu();
	cpu_set_t allowed, next;

	if (cpu < 0 || sched_getaffinity(0, sizeof(allowed), &allowed) || CPU_COUNT(&allowed) < 2)
		return;
	/* With more, the scheduler evens the work out, and a move means waiting in a new queue. */
	if (count_other_runnable_threads() / CPU_COUNT(&allowed) != 1)
		return;
	do
		cpu = (cpu + 1) % CPU_SETSIZE;
	while (!CPU_ISSET(cpu, &allowed));
	CPU_ZERO(&next);
	CPU_SET(cpu, &next);
	sched_setaffinity(0, sizeof(next), &next);
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

void priority_fini(struct priority *before)
{
	if (before->changed)
		schedule(before->nice, 0);
	before->changed = false;
}
