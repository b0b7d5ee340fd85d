// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "util/base/buffer.h"
#include "util/base/scoped.h"

int file_open_regular(const char *path, struct error *err)
{
	struct stat status;

	if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
		error_set(err, "%s is not a regular file", path);
		return -1;
	}
	/* O_NONBLOCK covers a file that is swapped for a FIFO after the check. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0)
		error_system(err, errno, "cannot open %s", path);
	return fd;
}

int file_open_temporary(struct error *err)
{
	const char *folder = getenv("TMPDIR");

	if (!folder || !*folder)
		folder = "/tmp";
	SCOPED_FREE char *path = xasprintf("%s/memprof-XXXXXX", folder);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0) {
		error_system(err, errno, "cannot create a temporary file in %s", folder);
		error_remedy(err, "set TMPDIR to a writable folder");
		return -1;
	}
	unlink(path);
	return fd;
}

static bool load_trimmed(const char *path, size_t most_bytes, struct buffer *text,
			 struct error *err)
{
	SCOPED_CLOSE int fd = file_open_regular(path, err);
	char block[4096];
	ssize_t got;

	if (fd < 0)
		return false;
	while ((got = read(fd, block, sizeof(block))) > 0 && text->size + got <= most_bytes)
		buffer_add(text, block, got);
	if (got < 0)
		return error_system(err, errno, "cannot read %s", path);
	if (got)
		return error_set(err, "%s is longer than %zu bytes", path, most_bytes);
	while (text->size && isspace(text->bytes[text->size - 1]))
		text->size--;
	return true;
}

char *file_load_text(const char *path, size_t most_bytes, struct error *err)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	SCOPED(buffer) bytes = { 0 };

	if (!load_trimmed(path, most_bytes, &bytes, err))
		return NULL;
	const char *text = buffer_text(&bytes);

	if (strlen(text) < bytes.size) {
		error_set(err, "%s has NUL bytes, as UTF-16 does", path);
		error_remedy(err, "save it as UTF-8");
		return NULL;
	}
	if (!strncmp(text, byte_order_mark, strlen(byte_order_mark)))
		text += strlen(byte_order_mark);
	return xstrdup(text);
}

char *file_read_text(const char *path, size_t most_bytes)
{
	SCOPED(buffer) text = { 0 };
	struct error ignored;

	return load_trimmed(path, most_bytes, &text, &ignored) ? xstrdup(buffer_text(&text)) : NULL;
}

bool file_read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(fd, (char *)bytes + done, size - done, offset + done);

		if (got == 0)
			errno = 0;
		if (got > 0)
			done += got;
		else if (errno != EINTR)
			return false;
	}
	return true;
}

bool file_write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t put = write(fd, (const char *)bytes + done, size - done);

		if (put >= 0)
			done += put;
		else if (errno != EINTR)
			return false;
	}
	return true;
}

bool file_is_same(const char *path, const char *other_path)
{
	struct stat one, other;

	return !stat(path, &one) && !stat(other_path, &other) && one.st_dev == other.st_dev &&
	       one.st_ino == other.st_ino;
}
