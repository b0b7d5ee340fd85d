// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bytes that are written once and read back later. The first ones stay in memory and the rest go
 * to an unlinked file, so that memory does not grow with the data. Thread-safe.
 */
#pragma once

#include <pthread.h>
#include <stdint.h>

#include "util/base/error.h"

struct spill {
	pthread_mutex_t lock;
	size_t budget;
	uint8_t *memory; /* holds the offsets below @budget */
	int fd; /* holds the others, or is -1 */
	uint64_t end;
};

void spill_init(struct spill *spill, size_t budget_bytes);

bool spill_write(struct spill *spill, const void *bytes, size_t size, uint64_t *offset,
		 struct error *err);

/* Reads all or part of what one spill_write() wrote. */
bool spill_read(const struct spill *spill, uint64_t offset, void *bytes, size_t size,
		struct error *err);

void spill_fini(struct spill *spill);
