// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/write/write_target.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "util/base/alloc.h"
#include "util/base/scoped.h"
#include "util/perfdata/read/source.h"

/* Samples reveal addresses and what the machine ran. */
static const mode_t private_mode = S_IRUSR | S_IWUSR;

static int create(const char *path)
{
	return open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, private_mode);
}

static bool is_worth_keeping(const struct stat *file)
{
	/* An empty file is not worth an older recording's place, and someone may hold it open. */
	return file->st_size || file->st_uid != geteuid();
}

/* Of a symbolic link, the file that it names is replaced, and the link stays. */
static bool replace_file(struct write_target *target, const char *path, struct error *err)
{
	SCOPED_FREE char *real = realpath(path, NULL);

	if (!real)
		return error_system(err, errno, "cannot find %s", path);
	SCOPED_FREE char *old = xasprintf("%s.old", real);

	if (rename(real, old))
		return error_system(err, errno, "cannot keep %s as %s", path, old);
	target->fd = create(real);
	if (target->fd >= 0)
		return true;
	error_system(err, errno, "cannot create %s", path);
	rename(old, real);
	return false;
}

static bool reuse_file(struct write_target *target, const char *path, struct error *err)
{
	target->fd = open(path, O_WRONLY | O_CLOEXEC);
	return (target->fd >= 0 && !fchmod(target->fd, private_mode)) ||
	       error_system(err, errno, "cannot write to %s", path);
}

static bool open_path(struct write_target *target, const char *path, struct error *err)
{
	struct stat status;
	bool exists = !stat(path, &status);

	target->is_file = !exists || S_ISREG(status.st_mode);
	if (exists && target->is_file)
		return is_worth_keeping(&status) ? replace_file(target, path, err) :
						   reuse_file(target, path, err);
	if (exists && S_ISBLK(status.st_mode))
		return error_set(err, "%s is a disk, not a file", path);
	target->fd = exists ? open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY) : create(path);
	return target->fd >= 0 || error_system(err, errno, "cannot create %s", path);
}

/* A copy, so that the caller may redirect its own. */
static bool open_standard_output(struct write_target *target, struct error *err)
{
	target->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return target->fd >= 0 || error_system(err, errno, "cannot write to standard output");
}

bool write_target_open(struct write_target *target, const char *path, struct error *err)
{
	bool standard = !strcmp(path, "-");

	*target = (struct write_target){ .fd = -1,
					 .name = xstrdup(standard ? "standard output" : path) };
	if (!(standard ? open_standard_output(target, err) : open_path(target, path, err)))
		return false;
	if (!isatty(target->fd))
		return true;
	error_set(err, "%s is a terminal, and a recording is binary", target->name);
	return error_remedy(err, "name a file with -o, or pipe the output into another program");
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return S_ISREG(a->st_mode) && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool would_replace(const char *path, const struct stat *input)
{
	struct stat status;

	if (!strcmp(path, "-"))
		return !fstat(STDOUT_FILENO, &status) && is_same_file(&status, input);
	SCOPED_FREE char *real = realpath(path, NULL);

	if (!real || stat(real, &status) || !S_ISREG(status.st_mode))
		return false;
	SCOPED_FREE char *old = xasprintf("%s.old", real);

	/* A symbolic link there would be replaced itself, but the user may be reading through it.
	 */
	return is_same_file(&status, input) ||
	       (is_worth_keeping(&status) && !stat(old, &status) && is_same_file(&status, input));
}

static bool would_replace_part(const char *path, const char *directory)
{
	DIR *listing = opendir(directory);
	bool replaces = false;
	struct stat status;

	if (!listing)
		return false;
	for (const struct dirent *entry; !replaces && (entry = readdir(listing));)
		replaces = (!strcmp(entry->d_name, "data") || source_is_member(entry)) &&
			   !fstatat(dirfd(listing), entry->d_name, &status, 0) &&
			   would_replace(path, &status);
	closedir(listing);
	return replaces;
}

bool write_target_spares(const char *path, const char *input, const char *what, struct error *err)
{
	bool is_stdin = !strcmp(input, "-");
	struct stat status;

	if (is_stdin ? fstat(STDIN_FILENO, &status) : stat(input, &status))
		return true;
	if (S_ISDIR(status.st_mode) ? !would_replace_part(path, input) :
				      !would_replace(path, &status))
		return true;
	error_usage(err, "writing %s would replace %s, %s",
		    strcmp(path, "-") ? path : "standard output",
		    is_stdin ? "standard input" : input, what);
	return error_remedy(err, "give -o another name");
}

void write_target_fini(struct write_target *target)
{
	if (target->name && target->fd >= 0)
		close(target->fd);
	free(target->name);
	*target = (struct write_target){ 0 };
}
