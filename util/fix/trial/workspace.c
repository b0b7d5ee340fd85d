// SPDX-License-Identifier: GPL-2.0-only
#include "util/fix/trial/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/fix/project.h"

enum {
	/* A command that is told to stop has this long to tidy up. */
	GRACE_NS = 2 * NS_PER_SECOND
};

static sigset_t held_signals(void)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };
	struct sigaction action;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	/* A signal that is ignored, as under nohup, would still be delivered once it is held. */
	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (!sigaction(endings[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&set, endings[i]);
	return set;
}

bool workspace_open(struct workspace *workspace, uint64_t budget_ns, struct notes *notes,
		    struct error *err)
{
	const char *setting = getenv("TMPDIR"), *parent = setting && *setting ? setting : "/tmp";
	SCOPED_FREE char *real_parent = realpath(parent, NULL);
	sigset_t held = held_signals();

	if (!real_parent)
		return error_system(err, errno, "cannot use %s for temporary files", parent);
	*workspace = (struct workspace){ realpath(".", NULL), .notes = notes,
					 .deadline_ns = clock_ns(CLOCK_MONOTONIC) + budget_ns };
	if (!workspace->original)
		return error_system(err, errno, "cannot name the current folder");
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &held, &workspace->old_mask);
	if (path_lies_in(real_parent, workspace->original)) {
		error_set(err, "the copies would go to %s, inside the folder that is copied",
			  parent);
		return error_remedy(err, "go to the program's own folder, or set TMPDIR");
	}
	char *root = arena_printf(&workspace->arena, "%s/memprof-try-XXXXXX", real_parent);

	workspace->root = mkdtemp(root);
	return workspace->root || error_system(err, errno, "cannot make a folder in %s", parent);
}

const char *workspace_path(struct workspace *workspace, const char *name)
{
	return arena_printf(&workspace->arena, "%s/%s", workspace->root, name);
}

static void remove_tree(const char *path)
{
	FTS *walk = fts_open((char *[]){ (char *)path, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);

	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		if (entry->fts_info == FTS_D)
			chmod(entry->fts_path, S_IRWXU);
		else
			remove(entry->fts_path);
	}
	if (walk)
		fts_close(walk);
}

/* A link must not lead back into the user's folder, nor break because the copy lies elsewhere. */
static bool repoint_link(const struct workspace *workspace, const char *copy, const char *link)
{
	SCOPED_FREE char *original = xasprintf("%s%s", workspace->original, link + strlen(copy));
	SCOPED_FREE char *target = realpath(original, NULL);
	char text[PATH_MAX] = "";

	if (!target && readlink(link, text, sizeof(text) - 1) > 0 && *text == '/')
		target = xstrdup(text);
	if (!target)
		return true;
	SCOPED_FREE char *moved =
		path_lies_in(target, workspace->original) ?
			xasprintf("%s%s", copy, target + strlen(workspace->original)) :
			xstrdup(target);

	return !unlink(link) && !symlink(moved, link);
}

/* CMake and Meson write the folder's own path into what they configure. */
static bool is_configured(const char *folder)
{
	SCOPED_FREE char *cmake = xasprintf("%s/CMakeCache.txt", folder);
	SCOPED_FREE char *meson = xasprintf("%s/meson-private", folder);

	return !access(cmake, F_OK) || !access(meson, F_OK);
}

static bool detach_entry(struct workspace *workspace, const char *copy, FTS *walk, FTSENT *entry,
			 struct error *err)
{
	const char *path = entry->fts_path;

	if (entry->fts_info == FTS_D && is_configured(path)) {
		if (!entry->fts_level)
			return error_set(err,
					 "the current folder is configured for its own path, so a "
					 "copy would build the original");
		notes_remark(
			workspace->notes,
			"%s was left out of the copies, since it is configured for its own path.",
			path + strlen(copy) + 1);
		fts_set(walk, entry, FTS_SKIP);
		remove_tree(path);
	}
	/* A build that does not track headers would otherwise mix two layouts. */
	bool is_done = entry->fts_info == FTS_SL ? repoint_link(workspace, copy, path) :
		       entry->fts_info == FTS_F && project_is_source_name(entry->fts_name) ?
						   !utimensat(AT_FDCWD, path, NULL, 0) :
						   true;

	return is_done || error_system(err, errno, "cannot prepare %s", path);
}

bool workspace_copy(struct workspace *workspace, const char *copy, struct error *err)
{
	const char *command[] = { "cp", "-RP", "--preserve=mode,timestamps", "--reflink=auto", ".",
				  copy, NULL };
	bool is_done = true;

	remove_tree(copy);
	if (!workspace_run(workspace, workspace->original, command, NULL, err))
		return error_prefix(err, "cannot copy the current folder");
	FTS *walk = fts_open((char *[]){ (char *)copy, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);

	if (!walk)
		return error_system(err, errno, "cannot list %s", copy);
	for (FTSENT *entry; is_done && (entry = fts_read(walk));)
		is_done = detach_entry(workspace, copy, walk, entry, err);
	fts_close(walk);
	return is_done;
}

/* Returns 0 or an error number. The command leads a process group, so that all of it can be ended.
 */
static int spawn(struct workspace *workspace, const char *folder, const char *const *command,
		 pid_t *pid)
{
	SCOPED_FREE char *log = xasprintf("%s/output", workspace->root);
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log,
					 O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
	posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	posix_spawn_file_actions_addchdir_np(&actions, folder);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &workspace->old_mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
	setenv("PWD", folder, true);
	int failure = posix_spawnp(pid, command[0], &actions, &attributes, (char *const *)command,
				   environ);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return failure;
}

/* Waits until @pid has ended, without reaping it. False at @until_ns, or if a signal came. */
static bool wait_for(struct workspace *workspace, pid_t pid, uint64_t until_ns)
{
	sigset_t held = held_signals();

	for (;;) {
		siginfo_t child = { 0 };
		uint64_t now = clock_ns(CLOCK_MONOTONIC), left = until_ns - MIN(now, until_ns);

		if (waitid(P_PID, pid, &child, WEXITED | WNOHANG | WNOWAIT) || child.si_pid)
			return true;
		if (!left)
			return false;
		int number = sigtimedwait(
			&held, NULL,
			&(struct timespec){ left / NS_PER_SECOND, left % NS_PER_SECOND });

		if (number > 0 && number != SIGCHLD) {
			workspace->signal = number;
			return false;
		}
	}
}

bool workspace_run(struct workspace *workspace, const char *folder, const char *const *command,
		   double *seconds, struct error *err)
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	int status = 0;
	pid_t pid;

	if (workspace->signal)
		return error_set(err, "interrupted");
	int failure = spawn(workspace, folder, command, &pid);

	if (failure)
		return error_system(err, failure, "cannot run %s", command[0]);
	bool has_ended = wait_for(workspace, pid, workspace->deadline_ns);

	if (seconds)
		*seconds = (double)(clock_ns(CLOCK_MONOTONIC) - start_ns) / NS_PER_SECOND;
	if (!has_ended && !kill(-pid, SIGTERM))
		wait_for(workspace, pid, clock_ns(CLOCK_MONOTONIC) + GRACE_NS);
	kill(-pid, SIGKILL);
	waitpid(pid, &status, 0);
	workspace->is_out_of_time |= !has_ended && !workspace->signal;
	if (!has_ended)
		return error_set(err,
				 workspace->signal ? "interrupted" : "the time budget ran out");
	if (WIFSIGNALED(status))
		return error_set(err, "it was ended by a signal (%s)", strsignal(WTERMSIG(status)));
	return !WEXITSTATUS(status) ||
	       error_set(err, "it exited with status %d", WEXITSTATUS(status));
}

char *workspace_output(struct workspace *workspace, size_t most_bytes)
{
	SCOPED_FREE char *log = xasprintf("%s/output", workspace->root);
	SCOPED_CLOSE int fd = open(log, O_RDONLY | O_CLOEXEC);
	off_t end = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
	size_t size = MIN((size_t)MAX(end, 0), most_bytes);
	SCOPED_FREE char *text = xcalloc(size + 1, 1);

	if (size && !file_read_at(fd, text, size, end - size))
		return xstrdup("");
	for (char *nul = text; (nul = memchr(nul, 0, text + size - nul));)
		*nul = ' ';
	const char *newline = (off_t)size < end ? strchr(text, '\n') : NULL;

	return xstrdup(newline ? newline + 1 : text);
}

void workspace_fini(struct workspace *workspace)
{
	if (!workspace->original)
		return;
	if (chdir(workspace->original))
		notes_warn(workspace->notes, "%s has gone.", workspace->original);
	if (workspace->root)
		remove_tree(workspace->root);
	if (workspace->signal)
		raise(workspace->signal);
	sigprocmask(SIG_SETMASK, &workspace->old_mask, NULL);
	free(workspace->original);
	arena_fini(&workspace->arena);
	*workspace = (struct workspace){ 0 };
}
