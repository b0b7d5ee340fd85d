// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/spool.h"

#include <errno.h>

#include "util/base/file.h"
#include "util/perfdata/limits.h"

enum {
	FLUSH_BYTES = 256 * 1024
};

bool spool_open(struct spool *spool, const char *name, struct error *err)
{
	int fd = file_open_temporary(err);

	if (fd < 0)
		return error_prefix(err, "cannot unpack %s", name);
	return input_adopt(&spool->file, fd, name, err);
}

static bool flush(struct spool *spool, struct error *err)
{
	if (!limit_check(spool_size(spool), LIMIT_SPOOLED_BYTES, "bytes to unpack", err))
		return false;
	if (!file_write_all(spool->file.fd, spool->pending.bytes, spool->pending.size)) {
		error_system(err, errno, "cannot unpack %s into a temporary file",
			     spool->file.name);
		return error_remedy(err, "set TMPDIR to a folder with more room");
	}
	spool->file.size += spool->pending.size;
	spool->pending.size = 0;
	return true;
}

static bool flush_if_full(struct spool *spool, struct error *err)
{
	return spool->pending.size < FLUSH_BYTES || flush(spool, err);
}

bool spool_add(struct spool *spool, const void *bytes, size_t size, struct error *err)
{
	buffer_add(&spool->pending, bytes, size);
	return flush_if_full(spool, err);
}

bool spool_copy(struct spool *spool, const struct input *from, struct span span, struct error *err)
{
	for (uint64_t done = 0; done < span.size; done += FLUSH_BYTES) {
		size_t size = MIN(span.size - done, FLUSH_BYTES);
		uint8_t *bytes = buffer_extend(&spool->pending, size);

		if (!input_read(from, span.offset + done, bytes, size, err) ||
		    !flush_if_full(spool, err))
			return false;
	}
	return true;
}

bool spool_replace(struct spool *spool, struct input *input, struct error *err)
{
	if (!flush(spool, err))
		return false;
	struct input file = spool->file;

	spool->file = (struct input){ 0 };
	input_fini(input);
	return input_adopt(input, file.fd, file.name, err);
}

void spool_fini(struct spool *spool)
{
	input_fini(&spool->file);
	buffer_fini(&spool->pending);
}
