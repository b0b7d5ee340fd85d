// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/perfdata/read/stream.h"

static bool check_owner(const struct opening *opening, const struct stat *status, const char *path,
			struct error *err)
{
	bool stored = S_ISREG(status->st_mode) || S_ISDIR(status->st_mode);

	if (opening->options->force || geteuid() || !status->st_uid || !stored)
		return true;
	error_set(err, "%s belongs to another user, and you are root", path);
	return error_remedy(err, "if you trust it, add -f");
}

static bool check_owner_of(const struct opening *opening, int fd, const char *path,
			   struct stat *status, struct error *err)
{
	if (fstat(fd, status))
		return error_system(err, errno, "cannot read %s", path);
	return check_owner(opening, status, path, err);
}

bool source_open_member(const struct opening *opening, const char *path, struct input *input,
			struct error *err)
{
	struct stat status;
	int fd = file_open_regular(path, err);

	return fd >= 0 && input_adopt(input, fd, path, err) &&
	       check_owner_of(opening, fd, path, &status, err);
}

static bool is_packed(const struct input *input)
{
	uint8_t magic[PACKING_MAGIC_SIZE];
	struct error ignored;

	return input_read(input, 0, magic, sizeof(magic), &ignored) &&
	       packing_detect(magic, sizeof(magic));
}

static bool take_file(const struct opening *opening, const struct input *input, struct error *err)
{
	if (is_packed(input))
		return stream_spool(opening, input->fd, err) && input_check_unchanged(input, err);
	opening->file->form.stored_bytes = input->size;
	return input_share(&opening->file->meta, input, err);
}

static bool take_directory(const struct opening *opening, struct error *err)
{
	struct perfdata *file = opening->file;
	const char *path = arena_printf(&file->features.arena, "%s/data", file->name);
	SCOPED(input) input = { 0 };

	file->form.directory = file->name;
	if (access(path, F_OK) && errno == ENOENT)
		return error_set(err,
				 "%s is a directory, but not a recording: it has no file 'data'",
				 file->name);
	return source_open_member(opening, path, &input, err) && take_file(opening, &input, err);
}

/* Closes @fd. */
static bool take_descriptor(const struct opening *opening, int fd, struct error *err)
{
	SCOPED(input) input = { 0 };
	struct stat status;

	if (!input_adopt(&input, fd, opening->file->name, err))
		return false;
	if (isatty(fd)) {
		error_set(err, "%s is a terminal, not a recording", input.name);
		return error_remedy(err, "pipe one in, or name a file with -i");
	}
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) && !lseek(fd, 0, SEEK_CUR))
		return take_file(opening, &input, err);
	return stream_spool(opening, fd, err);
}

static bool fail_open(const struct perfdata *file, int errnum, struct error *err)
{
	error_system(err, errnum, "cannot open %s", file->name);
	if (errnum == ENOENT && !strcmp(file->name, PERFDATA_USUAL_PATH))
		return error_remedy(err, "record one with 'memprof record -- COMMAND', or name a "
					 "file with -i");
	if (errnum == EACCES)
		return error_remedy(err, "a recording is readable only by the user who made it; "
					 "ask them to chown it");
	return false;
}

bool source_open(const struct opening *opening, struct error *err)
{
	const char *path = opening->options->path;
	bool is_stdin = !strcmp(path, "-");
	struct perfdata *file = opening->file;
	struct stat status;

	file->name = is_stdin ? "standard input" : arena_strdup(&file->features.arena, path);
	/* This may wait on a FIFO, but one that the user named. */
	int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
			    open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	if (fd < 0)
		return fail_open(file, errno, err);
	if (is_stdin)
		return take_descriptor(opening, fd, err);
	bool trusted = check_owner_of(opening, fd, path, &status, err);

	if (trusted && !S_ISDIR(status.st_mode))
		return take_descriptor(opening, fd, err);
	close(fd);
	return trusted && take_directory(opening, err);
}
