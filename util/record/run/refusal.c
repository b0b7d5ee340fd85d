// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/refusal.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>

#include "util/record/buffer_budget.h"

static bool is_denial(int errnum)
{
	return errnum == EACCES || errnum == EPERM;
}

static bool give_up(bool *permitted, bool relied_on)
{
	if (!*permitted || !relied_on)
		return false;
	*permitted = false;
	return true;
}

/*
 * Our capabilities overstate what is allowed inside a user namespace or under a security module. So
 * after a denial, the least needed privilege that the event relies on is given up.
 */
static bool give_up_privilege(const struct planned_event *event, struct host *host)
{
	return give_up(&host->may_sample_physical,
		       event->has_aux || event->attr.sample_type & PERF_SAMPLE_PHYS_ADDR) ||
	       give_up(&host->may_sample_kernel, !event->attr.exclude_kernel) ||
	       give_up(&host->may_sample_cpus, event->cpu_wide);
}

/* The mlock limit is shared with this user's other recordings, whose part is unknown. */
static bool lower_lockable_bytes(const struct plan *plan, struct host *host)
{
	host->lockable_bytes = buffer_budget_total(plan) * 2 / 3;
	return true;
}

bool refusal_teach(const struct refusal *refusal, const struct plan *plan, struct host *host)
{
	if (!refusal->event)
		return (refusal->errnum == EPERM || refusal->errnum == ENOMEM) &&
		       lower_lockable_bytes(plan, host);
	if (!plan_is_source_event(plan, refusal->event))
		return false;
	if (is_denial(refusal->errnum))
		return give_up_privilege(refusal->event, host);
	return refusal->errnum == EINVAL &&
	       give_up(&host->pmus_follow_tasks, !refusal->event->cpu_wide);
}

bool refusal_is_of_source(const struct refusal *refusal, const struct plan *plan)
{
	if (refusal->errnum == EMFILE || refusal->errnum == ENFILE || refusal->errnum == ESRCH)
		return false;
	return !refusal->event || plan_is_source_event(plan, refusal->event);
}

static bool explain_descriptors(const struct refusal *refusal, struct error *err)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	error_set(err,
		  "the recording needs %zu file descriptors, one for each event, thread and CPU, "
		  "and the limit is %llu",
		  refusal->descriptors, (unsigned long long)limit.rlim_max);
	return error_remedy(err, "raise ulimit -Hn, or sample fewer CPUs with -C");
}

static bool explain_denial(const struct refusal *refusal, const struct plan *plan,
			   struct error *err)
{
	int paranoid = plan->host->paranoid, needed = refusal->event->cpu_wide ? 0 : 2;

	if (refusal->errnum == EPERM && host_filters_system_calls()) {
		error_set(err, "a seccomp filter, as in most containers, blocks perf_event_open");
		return error_remedy(err,
				    "start the container with --cap-add PERFMON (SYS_ADMIN for "
				    "older runtimes), or allow the call in its seccomp profile");
	}
	if (paranoid > needed) {
		error_set(err,
			  "kernel.perf_event_paranoid is %d, which forbids this user to sample %s",
			  paranoid, needed ? "anything" : "whole CPUs");
		return error_remedy(
			err, "run 'sudo sysctl kernel.perf_event_paranoid=%d', or run as root",
			needed);
	}
	error_system(err, refusal->errnum, "the kernel refuses the event %s", refusal->event->name);
	if (request_attaches(plan->request))
		return error_remedy(err, "only root may sample the processes of another user");
	return error_remedy(err, "run as root, and check that no security module forbids it");
}

static const char *remedy_for(int errnum, const struct record_request *request)
{
	if (request->cgroup && (errnum == EBADF || errnum == ENOENT))
		return "--cgroup must name a cgroup in the hierarchy that has perf_event";
	switch (errnum) {
	case EBUSY:
		return "another profiler is using the PMU: end it";
	case ENOSYS:
		return "this kernel, or the sandbox in its place, has no perf events";
	case ENOENT:
	case ENODEV:
	case EOPNOTSUPP:
		return "the processor, or a hypervisor, lacks a feature that the event needs";
	default:
		return "'memprof record --dry-run' shows the events, and 'memprof doctor' what works";
	}
}

void refusal_explain(const struct refusal *refusal, const struct plan *plan, struct error *err)
{
	if (!refusal->event) {
		error_system(err, refusal->errnum, "cannot map the sample buffers");
		error_remedy(err, "ask for smaller ones with -m");
	} else if (refusal->errnum == EMFILE) {
		explain_descriptors(refusal, err);
	} else if (refusal->errnum == ESRCH) {
		error_set(err, "the target ended before the recording could begin");
	} else if (refusal->errnum == ENODATA && refusal->event->may_lack_addresses) {
		error_set(err, "this kernel's driver leaves the addresses out of the samples of %s",
			  refusal->event->name);
		error_remedy(err, "use Linux 6.1 or later");
	} else if (is_denial(refusal->errnum)) {
		explain_denial(refusal, plan, err);
	} else {
		error_system(err, refusal->errnum, "the kernel refuses the event %s",
			     refusal->event->name);
		error_remedy(err, "%s", remedy_for(refusal->errnum, plan->request));
	}
}
