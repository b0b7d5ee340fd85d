// SPDX-License-Identifier: GPL-2.0-only
/* An unlinked temporary file that is written once and then becomes an input. Zeroed is empty. */
#pragma once

#include "util/perfdata/read/input.h"

struct spool {
	struct input file; /* its size is what has been flushed */
	struct buffer pending;
};

/* @name is the recording's, for messages, and must outlive the spool and its input. */
bool spool_open(struct spool *spool, const char *name, struct error *err);

bool spool_add(struct spool *spool, const void *bytes, size_t size, struct error *err);
bool spool_copy(struct spool *spool, const struct input *from, struct span span, struct error *err);

static inline uint64_t spool_size(const struct spool *spool)
{
	return spool->file.size + spool->pending.size;
}

/* Closes @input and puts the spooled bytes in its place. */
bool spool_replace(struct spool *spool, struct input *input, struct error *err);

void spool_fini(struct spool *spool);
