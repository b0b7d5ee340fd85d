// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/source.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>

#include "util/base/file.h"
#include "util/base/id_set.h"
#include "util/base/scoped.h"
#include "util/perfdata/limits.h"
#include "util/perfdata/read/header.h"
#include "util/perfdata/read/spool.h"

enum {
	READ_BYTES = 128 * 1024,
	SNIFF_BYTES = 32, /* enough to tell what else a file is */
	POLL_MS = 200,
	GRACE_SECONDS = 3, /* for a recorder to finish after Ctrl-C */
};

struct stream {
	const struct source *source;
	int fd;
	uint64_t size; /* 0 if unknown */
	bool live, ended;
	time_t deadline; /* 0 until interrupted */
	struct sigaction old_action;
	struct buffer packed, unpacked;
	struct unpacker unpacker;
	struct spool spool;
};

static volatile sig_atomic_t interrupted;

bool source_progress(const struct source *source, uint64_t done, uint64_t total, struct error *err)
{
	return progress_update(source->progress, "Reading", done, total) ||
	       error_set(err, "interrupted");
}

bool source_check_expansion(const struct source *source, uint64_t packed, uint64_t unpacked,
			    struct error *err)
{
	if (source->force || unpacked <= LIMIT_EXPANSION_FREE_BYTES ||
	    unpacked / LIMIT_EXPANSION <= packed)
		return true;
	error_set(err, "%s unpacks to more than %d times its size, which is memprof's limit",
		  source->name, LIMIT_EXPANSION);
	return error_remedy(err, "if you trust it and TMPDIR has room, add -f");
}

static void note_interrupt(int signal_number UNUSED)
{
	interrupted = 1;
}

static void catch_first_interrupt(struct stream *stream)
{
	struct sigaction once = { .sa_handler = note_interrupt, .sa_flags = SA_RESETHAND };

	stream->live = !sigaction(SIGINT, NULL, &stream->old_action) &&
		       stream->old_action.sa_handler != SIG_IGN && !sigaction(SIGINT, &once, NULL);
}

static void stream_fini(struct stream *stream)
{
	if (stream->live)
		sigaction(SIGINT, &stream->old_action, NULL);
	buffer_fini(&stream->packed);
	buffer_fini(&stream->unpacked);
	unpacker_fini(&stream->unpacker);
	spool_fini(&stream->spool);
}

/* Waits until there is input. False if the grace period after Ctrl-C ran out first. */
static bool wait_for_bytes(struct stream *stream)
{
	struct pollfd request = { stream->fd, POLLIN };

	do {
		if (interrupted && !stream->deadline)
			stream->deadline = time(NULL) + GRACE_SECONDS;
		if (stream->deadline && time(NULL) > stream->deadline)
			return false;
	} while (poll(&request, 1, POLL_MS) <= 0);
	return true;
}

static bool read_more(struct stream *stream, struct error *err)
{
	const struct source *source = stream->source;

	stream->ended = !wait_for_bytes(stream);
	if (stream->ended)
		return true;
	ssize_t got = read(stream->fd, buffer_extend(&stream->packed, READ_BYTES), READ_BYTES);

	stream->packed.size -= READ_BYTES - MAX(got, 0);
	if (got < 0)
		return errno == EINTR || errno == EAGAIN ||
		       error_system(err, errno, "cannot read %s", source->name);
	stream->ended = !got;
	source->form->stored_bytes += got;
	return source_progress(stream->source, source->form->stored_bytes, stream->size, err);
}

/* Moves @bytes to the spool; the first ones only once there are enough to check the magic. */
static bool store(struct stream *stream, struct buffer *bytes, bool last, struct error *err)
{
	const char *name = stream->source->name;

	if (!spool_size(&stream->spool)) {
		if (bytes->size < SNIFF_BYTES && !last)
			return true;
		if (!header_check_magic(bytes->bytes, bytes->size, name, err) ||
		    !spool_open(&stream->spool, name, err))
			return false;
	}
	bool stored = spool_add(&stream->spool, bytes->bytes, bytes->size, err);

	bytes->size = 0;
	return stored;
}

static bool unpack(struct stream *stream, struct error *err)
{
	const struct source *source = stream->source;
	struct cursor in = cursor_of(stream->packed.bytes, stream->packed.size, false);

	while (unpacker_step(&stream->unpacker, &in, &stream->unpacked)) {
		if (!store(stream, &stream->unpacked, false, err) ||
		    !source_check_expansion(stream->source, source->form->stored_bytes - in.left,
					    spool_size(&stream->spool), err))
			return false;
	}
	stream->packed.size = 0;
	/* A checksum fails only after the wrong bytes have been given out, so none can be used. */
	return !stream->unpacker.damage ||
	       error_set(err, "cannot unpack %s as %s: %s", source->name,
			 packing_name(source->form->packing), stream->unpacker.damage);
}

static bool copy_all(struct stream *stream, bool packed, struct error *err)
{
	for (;;) {
		if (packed ? !unpack(stream, err) : !store(stream, &stream->packed, false, err))
			return false;
		if (stream->ended)
			return true;
		if (!read_more(stream, err))
			return false;
	}
}

static bool finish(struct stream *stream, struct input *plain, struct error *err)
{
	const struct source *source = stream->source;
	struct buffer *last = source->form->packing ? &stream->unpacked : &stream->packed;

	if (source->form->packing && !stream->unpacker.complete) {
		if (!spool_size(&stream->spool) && !last->size)
			return error_set(err, "%s is cut short: none of it unpacks", source->name);
		notes_warn(stream->source->notes, "The %s data of %s is cut short.",
			   packing_name(source->form->packing), source->name);
	}
	if (interrupted)
		notes_warn(stream->source->notes,
			   "Interrupted: this covers what had arrived on %s by then.",
			   source->name);
	return store(stream, last, true, err) && spool_replace(&stream->spool, plain, err);
}

/* Reads @fd to its end. What is not a recording is refused at its first bytes. */
static bool spool_stream(const struct source *source, int fd, struct input *plain,
			 struct error *err)
{
	SCOPED(stream) stream = { .source = source, .fd = fd };
	struct perfdata_form *form = source->form;
	struct stat status;

	interrupted = 0;
	if (fstat(fd, &status))
		return error_system(err, errno, "cannot read %s", source->name);
	if (S_ISREG(status.st_mode))
		stream.size = status.st_size;
	else if (S_ISFIFO(status.st_mode))
		catch_first_interrupt(&stream);
	while (stream.packed.size < PACKING_MAGIC_SIZE && !stream.ended)
		if (!read_more(&stream, err))
			return false;
	form->packing = packing_detect(stream.packed.bytes, stream.packed.size);
	unpacker_init(&stream.unpacker, form->packing);
	return copy_all(&stream, form->packing, err) && finish(&stream, plain, err);
}

static bool check_owner(const struct source *source, const struct stat *status, const char *path,
			struct error *err)
{
	bool stored = S_ISREG(status->st_mode) || S_ISDIR(status->st_mode);

	if (source->force || geteuid() || !status->st_uid || !stored)
		return true;
	error_set(err, "%s belongs to another user, and you are root", path);
	return error_remedy(err, "if you trust it, add -f");
}

static bool check_owner_of(const struct source *source, int fd, const char *path,
			   struct stat *status, struct error *err)
{
	if (fstat(fd, status))
		return error_system(err, errno, "cannot read %s", path);
	return check_owner(source, status, path, err);
}

bool source_open_member(const struct source *source, const char *path, struct input *input,
			struct error *err)
{
	struct stat status;
	int fd = file_open_regular(path, err);

	return fd >= 0 && input_adopt(input, fd, path, err) &&
	       check_owner_of(source, fd, path, &status, err);
}

static bool is_packed(const struct input *input)
{
	uint8_t magic[PACKING_MAGIC_SIZE];
	struct error ignored;

	return input_read(input, 0, magic, sizeof(magic), &ignored) &&
	       packing_detect(magic, sizeof(magic));
}

static bool take_file(const struct source *source, const struct input *input, struct input *plain,
		      struct error *err)
{
	if (is_packed(input))
		return spool_stream(source, input->fd, plain, err) &&
		       input_check_unchanged(input, err);
	source->form->stored_bytes = input->size;
	return input_share(plain, input, err);
}

static bool take_directory(const struct source *source, struct input *plain, struct error *err)
{
	const char *path = arena_printf(source->arena, "%s/data", source->name);
	SCOPED(input) input = { 0 };

	source->form->directory = source->name;
	if (access(path, F_OK) && errno == ENOENT)
		return error_set(err,
				 "%s is a directory, but not a recording: it has no file 'data'",
				 source->name);
	return source_open_member(source, path, &input, err) &&
	       take_file(source, &input, plain, err);
}

/* Closes @fd. */
static bool take_descriptor(const struct source *source, int fd, struct input *plain,
			    struct error *err)
{
	SCOPED(input) input = { 0 };
	struct stat status;

	if (!input_adopt(&input, fd, source->name, err))
		return false;
	if (isatty(fd)) {
		error_set(err, "%s is a terminal, not a recording", input.name);
		return error_remedy(err, "pipe one in, or name a file with -i");
	}
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) && !lseek(fd, 0, SEEK_CUR))
		return take_file(source, &input, plain, err);
	return spool_stream(source, fd, plain, err);
}

static bool fail_open(const struct source *source, int errnum, struct error *err)
{
	error_system(err, errnum, "cannot open %s", source->name);
	if (errnum == ENOENT && !strcmp(source->name, PERFDATA_USUAL_PATH))
		return error_remedy(err, "record one with 'memprof record -- COMMAND', or name a "
					 "file with -i");
	if (errnum == EACCES)
		return error_remedy(err, "a recording is readable only by the user who made it; "
					 "ask them to chown it");
	return false;
}

bool source_open(const struct source *source, struct input *plain, struct error *err)
{
	const char *path = source->path;
	bool is_stdin = !strcmp(path, "-");
	struct stat status;

	/* This may wait on a FIFO, but one that the user named. */
	int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
			    open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	if (fd < 0)
		return fail_open(source, errno, err);
	if (is_stdin)
		return take_descriptor(source, fd, plain, err);
	bool trusted = check_owner_of(source, fd, path, &status, err);

	if (trusted && !S_ISDIR(status.st_mode))
		return take_descriptor(source, fd, plain, err);
	close(fd);
	return trusted && take_directory(source, plain, err);
}

int source_is_member(const struct dirent *entry)
{
	const char *number = entry->d_name + strlen("data.");

	return !strncmp(entry->d_name, "data.", strlen("data.")) && *number &&
	       !number[strspn(number, "0123456789")];
}

static bool list_folder(const struct source *source, struct member_list *members, struct error *err)
{
	SCOPED_FREE struct dirent **entries = NULL;
	int count = scandir(source->form->directory, &entries, source_is_member, versionsort);

	if (count < 0)
		return error_system(err, errno, "cannot list %s", source->form->directory);
	for (int i = 0; i < count; i++) {
		ARRAY_PUSH(&members->paths,
			   arena_printf(source->arena, "%s/%s", source->form->directory,
					entries[i]->d_name));
		free(entries[i]);
	}
	return limit_check(count, CPU_LIMIT, "files", err);
}

/* They are numbered from 0 without gaps, so the last tells how many there were at least. */
static bool lacks_members(const struct member_list *members)
{
	return !members->paths.count || strtoull(strrchr(*ARRAY_LAST(&members->paths), '.') + 1,
						 NULL, 10) >= members->paths.count;
}

/* The user may have named the file "data" in place of its directory. */
static const char *folder_of_data_file(const struct source *source)
{
	const char *path = source->path, *slash = strrchr(path, '/');

	if (strcmp(slash ? slash + 1 : path, "data") != 0)
		return NULL;
	return dirname(arena_strdup(source->arena, path));
}

bool source_list_members(const struct source *source, bool announced, struct member_list *members,
			 struct error *err)
{
	if (announced && !source->form->directory)
		source->form->directory = folder_of_data_file(source);
	if (source->form->directory && !list_folder(source, members, err))
		return false;
	if (announced && lacks_members(members))
		notes_warn(
			source->notes,
			"%s was recorded into several files, data.0 and so on. Some are missing, "
			"and their samples with them.",
			source->name);
	return true;
}
