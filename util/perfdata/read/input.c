// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/perfdata/limits.h"

static bool fail_changed(const struct input *input, struct error *err)
{
	error_set(err, "%s changed while it was being read", input->name);
	return error_remedy(err, "wait until its writer has finished, or read a copy");
}

bool input_adopt(struct input *input, int fd, const char *name, struct error *err)
{
	struct stat status;

	*input = (struct input){ .fd = fd, .name = name };
	if (fstat(fd, &status))
		return error_system(err, errno, "cannot read %s", name);
	input->size = status.st_size;
	input->modified = status.st_mtim;
	return true;
}

bool input_share(struct input *copy, const struct input *input, struct error *err)
{
	int fd = fcntl(input->fd, F_DUPFD_CLOEXEC, 0);

	if (fd < 0)
		return error_system(err, errno, "cannot open %s", input->name);
	*copy = *input;
	copy->fd = fd;
	return true;
}

bool input_read(const struct input *input, uint64_t offset, void *bytes, size_t size,
		struct error *err)
{
	if (!input_holds(input, (struct span){ offset, size }))
		return error_set(err, "%s is cut short", input->name);
	if (file_read_at(input->fd, bytes, size, offset))
		return true;
	if (errno)
		return error_system(err, errno, "cannot read %s", input->name);
	return fail_changed(input, err);
}

bool input_read_span(const struct input *input, struct span span, struct buffer *bytes,
		     struct error *err)
{
	bytes->size = 0;
	if (!span.size)
		return true;
	if (!input_holds(input, span))
		return error_set(err, "%s is cut short", input->name);
	if (!limit_check(span.size, LIMIT_FEATURE_BYTES, "bytes in one section of its header", err))
		return false;
	if (input_read(input, span.offset, buffer_extend(bytes, span.size), span.size, err))
		return true;
	bytes->size = 0;
	return false;
}

bool input_check_unchanged(const struct input *input, struct error *err)
{
	struct input now;

	if (!input_adopt(&now, input->fd, input->name, err))
		return false;
	if (now.size != input->size || now.modified.tv_sec != input->modified.tv_sec ||
	    now.modified.tv_nsec != input->modified.tv_nsec)
		return fail_changed(input, err);
	return true;
}

void input_fini(struct input *input)
{
	if (input->name)
		close(input->fd);
	*input = (struct input){ 0 };
}
