// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/input.h"

#include <errno.h>
#include <unistd.h>

#include "util/base/file.h"

bool input_read(const struct input *input, uint64_t offset, void *bytes, size_t size,
		struct error *err)
{
	if (offset > input->size || size > input->size - offset)
		return error_set(err, "%s is cut short", input->name);
	if (file_read_at(input->fd, bytes, size, offset))
		return true;
	if (errno)
		return error_system(err, errno, "cannot read %s", input->name);
	return error_set(err, "%s changed while it was being read", input->name);
}

void input_fini(struct input *input)
{
	if (input->name)
		close(input->fd);
	*input = (struct input){ 0 };
}
