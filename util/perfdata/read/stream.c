// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/stream.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>

#include "util/base/scoped.h"
#include "util/perfdata/read/header.h"
#include "util/perfdata/read/spool.h"

enum {
	READ_BYTES = 128 * 1024,
	SNIFF_BYTES = 32, /* enough to tell what else a file is */
	POLL_MS = 200,
	GRACE_SECONDS = 3, /* for a recorder to finish after Ctrl-C */
};

struct stream {
	const struct opening *opening;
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

/* False once the writer has had its time. */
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
	struct perfdata *file = stream->opening->file;

	stream->ended = !wait_for_bytes(stream);
	if (stream->ended)
		return true;
	ssize_t got = read(stream->fd, buffer_extend(&stream->packed, READ_BYTES), READ_BYTES);

	stream->packed.size -= READ_BYTES - MAX(got, 0);
	if (got < 0)
		return errno == EINTR || errno == EAGAIN ||
		       error_system(err, errno, "cannot read %s", file->name);
	stream->ended = !got;
	file->form.stored_bytes += got;
	return opening_progress(stream->opening, file->form.stored_bytes, stream->size, err);
}

/* Holds the first bytes back until there are enough to judge. */
static bool store(struct stream *stream, struct buffer *bytes, bool last, struct error *err)
{
	const char *name = stream->opening->file->name;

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
	const struct perfdata *file = stream->opening->file;
	struct cursor in = cursor_of(stream->packed.bytes, stream->packed.size, false);

	while (unpacker_step(&stream->unpacker, &in, &stream->unpacked)) {
		if (!store(stream, &stream->unpacked, false, err) ||
		    !opening_check_expansion(stream->opening, file->form.stored_bytes - in.left,
					     spool_size(&stream->spool), err))
			return false;
	}
	stream->packed.size = 0;
	/* A checksum fails only after the wrong bytes have been given out, so none can be used. */
	return !stream->unpacker.damage ||
	       error_set(err, "cannot unpack %s as %s: %s", file->name,
			 packing_name(file->form.packing), stream->unpacker.damage);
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

static bool finish(struct stream *stream, struct error *err)
{
	struct perfdata *file = stream->opening->file;
	struct buffer *last = file->form.packing ? &stream->unpacked : &stream->packed;

	if (file->form.packing && !stream->unpacker.complete) {
		if (!spool_size(&stream->spool) && !last->size)
			return error_set(err, "%s is cut short: none of it unpacks", file->name);
		notes_warn(stream->opening->notes, "The %s data of %s is cut short.",
			   packing_name(file->form.packing), file->name);
	}
	if (interrupted)
		notes_warn(stream->opening->notes,
			   "Interrupted: this covers what had arrived on %s by then.", file->name);
	return store(stream, last, true, err) && spool_replace(&stream->spool, &file->meta, err);
}

bool stream_spool(const struct opening *opening, int fd, struct error *err)
{
	SCOPED(stream) stream = { .opening = opening, .fd = fd };
	struct perfdata_form *form = &opening->file->form;
	struct stat status;

	interrupted = 0;
	if (fstat(fd, &status))
		return error_system(err, errno, "cannot read %s", opening->file->name);
	if (S_ISREG(status.st_mode))
		stream.size = status.st_size;
	else if (S_ISFIFO(status.st_mode))
		catch_first_interrupt(&stream);
	while (stream.packed.size < PACKING_MAGIC_SIZE && !stream.ended)
		if (!read_more(&stream, err))
			return false;
	form->packing = packing_detect(stream.packed.bytes, stream.packed.size);
	unpacker_init(&stream.unpacker, form->packing);
	return copy_all(&stream, form->packing, err) && finish(&stream, err);
}
