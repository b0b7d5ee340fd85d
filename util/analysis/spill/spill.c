// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/spill/spill.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "util/base/alloc.h"
#include "util/base/file.h"

void spill_init(struct spill *spill, size_t budget_bytes)
{
	*spill = (struct spill){ .lock = PTHREAD_MUTEX_INITIALIZER,
				 .budget = budget_bytes,
				 .memory = xmalloc(budget_bytes + 1),
				 .fd = -1 };
}

static bool reserve(struct spill *spill, size_t size, uint64_t *offset, struct error *err)
{
	pthread_mutex_lock(&spill->lock);
	bool fits = spill->end + size <= spill->budget;

	*offset = fits ? spill->end : MAX(spill->end, spill->budget);
	spill->end = *offset + size;
	if (!fits && spill->fd < 0)
		spill->fd = file_open_temporary(err);
	bool ready = fits || spill->fd >= 0;

	pthread_mutex_unlock(&spill->lock);
	return ready;
}

static bool write_at(int fd, const uint8_t *bytes, size_t size, uint64_t offset, struct error *err)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = pwrite(fd, bytes + done, size - done, offset + done);

		if (written < 0 && errno != EINTR) {
			error_system(err, errno, "cannot write a temporary file");
			return error_remedy(err, "set TMPDIR to a folder with more room");
		}
		done += MAX(written, 0);
	}
	return true;
}

bool spill_write(struct spill *spill, const void *bytes, size_t size, uint64_t *offset,
		 struct error *err)
{
	if (!reserve(spill, size, offset, err))
		return false;
	if (*offset >= spill->budget)
		return !size || write_at(spill->fd, bytes, size, *offset - spill->budget, err);
	memcpy(spill->memory + *offset, bytes, size);
	return true;
}

bool spill_read(const struct spill *spill, uint64_t offset, void *bytes, size_t size,
		struct error *err)
{
	if (offset < spill->budget)
		memcpy(bytes, spill->memory + offset, size);
	else if (size && !file_read_at(spill->fd, bytes, size, offset - spill->budget))
		return error_system(err, errno ? errno : EIO, "cannot read a temporary file");
	return true;
}

void spill_fini(struct spill *spill)
{
	if (spill->memory && spill->fd >= 0)
		close(spill->fd);
	free(spill->memory);
	*spill = (struct spill){ 0 };
}
