// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/resolve/live_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>

#include "util/base/alloc.h"
#include "util/base/scoped.h"

/* Slower, but some containers and emulators have nothing else. It needs the same right. */
static ssize_t read_through_proc(int32_t tid, uint64_t addr, void *bytes, size_t size)
{
	SCOPED_FREE char *path = xasprintf("/proc/%d/mem", tid);
	SCOPED_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? -1 : pread(fd, bytes, size, (off_t)addr);
}

size_t live_memory_read(int32_t tid, uint64_t addr, void *bytes, size_t size)
{
	struct iovec ours = { bytes, size };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
	struct iovec theirs = { (void *)(uintptr_t)addr, size };
	ssize_t got = process_vm_readv(tid, &ours, 1, &theirs, 1, 0);

	if (got < 0 && (errno == ENOSYS || errno == EPERM))
		got = read_through_proc(tid, addr, bytes, size);
	return got > 0 ? (size_t)got : 0;
}
