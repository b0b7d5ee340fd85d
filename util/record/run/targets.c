// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/targets.h"

#include <errno.h>
#include <fcntl.h>

#include "util/base/scoped.h"
#include "util/record/describe/processes.h"
#include "util/record/sysfs.h"

static bool add_process_of(struct targets *targets, int32_t tid, const char *kind,
			   struct error *err)
{
	struct task_status status;

	if (!task_status_read(&status, tid))
		return error_set(err, "there is no %s %d", kind, tid);
	id_set_add(&targets->processes, status.pid);
	return true;
}

static bool find_threads(struct targets *targets, const struct record_request *request,
			 struct error *err)
{
	SCOPED(id_set) sampled = { 0 };
	SCOPED(id_set) all = { 0 };

	ARRAY_FOR_EACH(pid, &request->pids.ids)
		if (!add_process_of(targets, *pid, "process", err))
			return false;
	if (request->pids.ids.count)
		process_add_descendants(&targets->processes);
	ARRAY_FOR_EACH(pid, &targets->processes.ids)
		process_threads(&sampled, *pid);
	ARRAY_FOR_EACH(tid, &request->tids.ids) {
		if (!add_process_of(targets, *tid, "thread", err))
			return false;
		id_set_add(&sampled, *tid);
	}
	ARRAY_FOR_EACH(tid, &sampled.ids)
		ARRAY_PUSH(&targets->threads, *tid);
	targets->sampled_count = targets->threads.count;
	ARRAY_FOR_EACH(pid, &targets->processes.ids)
		process_threads(&all, *pid);
	ARRAY_FOR_EACH(tid, &all.ids)
		if (!id_set_has(&sampled, *tid))
			ARRAY_PUSH(&targets->threads, *tid);
	return targets->sampled_count || error_set(err, "the target has ended");
}

/* Version 1 has a hierarchy for perf events; version 2 has one for everything. */
static char *cgroup_root(void)
{
	static const char *const roots[] = { "fs/cgroup/perf_event", "fs/cgroup/unified" };

	for (size_t i = 0; i < COUNT_OF(roots); i++) {
		SCOPED_FREE char *members = sysfs_path("%s/cgroup.procs", roots[i]);

		if (!access(members, F_OK))
			return sysfs_path("%s", roots[i]);
	}
	return sysfs_path("fs/cgroup");
}

static bool open_cgroup(struct targets *targets, const char *name, struct error *err)
{
	SCOPED_FREE char *root = cgroup_root();
	bool whole_path = !strncmp(name, root, strlen(root));
	SCOPED_FREE char *path = whole_path ? xstrdup(name) : xasprintf("%s/%s", root, name);
	SCOPED_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0 && (targets->cgroup_fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) > 0)
		return true;
	error_system(err, errno, "cannot open the cgroup %s", path);
	return error_remedy(err, "/proc/PID/cgroup names the cgroup of a process");
}

bool targets_find(struct targets *targets, const struct record_request *request,
		  int32_t command_pid, struct error *err)
{
	if (request_attaches(request))
		return find_threads(targets, request, err);
	ARRAY_PUSH(&targets->threads, request_is_cpu_wide(request) ? -1 : command_pid);
	targets->sampled_count = 1;
	return !request->cgroup || open_cgroup(targets, request->cgroup, err);
}

void targets_fini(struct targets *targets)
{
	if (targets->cgroup_fd > 0)
		close(targets->cgroup_fd);
	ARRAY_FREE(&targets->threads);
	id_set_fini(&targets->processes);
}
