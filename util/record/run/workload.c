// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/workload.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

#include "util/base/scoped.h"
#include "util/perfdata/write/write_target.h"
#include "util/record/java.h"

enum {
	GRACE_STEPS = 200,
	GRACE_STEP_NS = 5000000,
	CANNOT_RUN = 127,
};

/* 0, or the errno that exec would give. */
static int check_file(const char *path)
{
	struct stat status;

	if (stat(path, &status) || access(path, X_OK))
		return errno;
	return S_ISREG(status.st_mode) ? 0 : EISDIR;
}

/* To free, or NULL. */
static char *find_on_path(const char *name)
{
	const char *variable = getenv("PATH");
	SCOPED_FREE char *list = xstrdup(variable ? variable : "/bin:/usr/bin");

	for (char *rest = list, *directory; (directory = strsep(&rest, ":"));) {
		char *path = xasprintf("%s/%s", *directory ? directory : ".", name);

		if (!check_file(path))
			return path;
		free(path);
	}
	return NULL;
}

static bool check_command(const char *name, const char *output, struct error *err)
{
	bool is_path = strchr(name, '/');
	SCOPED_FREE char *path = is_path ? xstrdup(name) : find_on_path(name);
	int errnum = path ? check_file(path) : ENOENT;

	if (!errnum)
		return write_target_spares(output, path, "the program to record", err);
	if (is_path)
		return error_system(err, errnum, "cannot run %s", name);
	error_set(err, "cannot run '%s': no such command is on PATH", name);
	if (*name && !name[strspn(name, "0123456789,")])
		return error_remedy(err, "to sample a running process, use --pid %s", name);
	return !check_file(name) && error_remedy(err, "for the file here, write ./%s", name);
}

/* If the recorder dies or gives up first, the channel closes and nothing is run. */
static _Noreturn void await_release(const struct workload *workload,
				    const struct record_request *request, int channel)
{
	char go;

	if (request->output && !strcmp(request->output, "-"))
		dup2(STDERR_FILENO, STDOUT_FILENO);
	ARRAY_FOR_EACH(setting, &workload->settings)
		putenv(*setting);
	/* Yama otherwise lets only its ancestors trace a process. Without Yama, this fails. */
	if (workload->tracer)
		prctl(PR_SET_PTRACER, workload->tracer);
	if (send(channel, "", 1, MSG_NOSIGNAL) != 1 || read(channel, &go, 1) != 1)
		_exit(CANNOT_RUN);
	execvp(request->command[0], request->command);
	int errnum = errno;

	send(channel, &errnum, sizeof(errnum), MSG_NOSIGNAL);
	_exit(CANNOT_RUN);
}

bool workload_fork(struct workload *workload, const struct record_request *request,
		   const struct signals *signals, struct error *err)
{
	int ends[2];

	workload->name = request->command[0];
	if (!check_command(workload->name, request_output(request), err))
		return false;
	char *java = java_setting(request->command);

	if (java)
		ARRAY_PUSH(&workload->settings, java);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_system(err, errno, "cannot start %s", workload->name);
	pid_t pid = fork();
	int errnum = errno;

	close(ends[pid ? 1 : 0]);
	if (!pid) {
		signals_restore(signals);
		await_release(workload, request, ends[1]);
	}
	if (pid < 0) {
		close(ends[0]);
		return error_system(err, errnum, "cannot start %s", workload->name);
	}
	workload->pid = pid;
	workload->channel = ends[0];
	return recv(ends[0], &(char){ 0 }, 1, 0) == 1 ||
	       error_set(err, "%s ended before it could start", workload->name);
}

bool workload_release(struct workload *workload, struct error *err)
{
	int errnum;

	workload->released = true;
	if (send(workload->channel, "", 1, MSG_NOSIGNAL) != 1 ||
	    recv(workload->channel, &errnum, sizeof(errnum), MSG_WAITALL) != sizeof(errnum))
		return true;
	error_system(err, errnum, "cannot run %s", workload->name);
	return errnum == ENOENT &&
	       error_remedy(err, "the file exists, so its interpreter does not");
}

bool workload_has_ended(struct workload *workload)
{
	if (workload->pid && !workload->ended)
		workload->ended = wait4(workload->pid, &workload->wait_status, WNOHANG,
					&workload->usage) != 0;
	return workload->ended;
}

static bool ends_soon(struct workload *workload)
{
	for (int i = 0; i < GRACE_STEPS && !workload_has_ended(workload); i++)
		nanosleep(&(struct timespec){ .tv_nsec = GRACE_STEP_NS }, NULL);
	return workload->ended;
}

void workload_stop(struct workload *workload, struct stop_signal stop)
{
	if (!workload->released || workload_has_ended(workload))
		return;
	if (stop.number && stop.number != SIGTERM) {
		if (!stop.from_terminal)
			kill(workload->pid, stop.number);
		if (ends_soon(workload))
			return;
	}
	kill(workload->pid, SIGTERM);
	ends_soon(workload);
}

void workload_fini(struct workload *workload)
{
	if (workload->pid)
		close(workload->channel);
	if (workload->pid && !workload->released)
		waitpid(workload->pid, NULL, 0);
	ARRAY_FOR_EACH(setting, &workload->settings)
		free(*setting);
	ARRAY_FREE(&workload->settings);
}
