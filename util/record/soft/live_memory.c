// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/live_memory.h"

#include <sys/uio.h>

size_t live_memory_read(int32_t tid, uint64_t addr, void *bytes, size_t size)
{
	struct iovec ours = { bytes, size };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
	struct iovec theirs = { (void *)(uintptr_t)addr, size };
	ssize_t got = process_vm_readv(tid, &ours, 1, &theirs, 1, 0);

	return got > 0 ? (size_t)got : 0;
}
