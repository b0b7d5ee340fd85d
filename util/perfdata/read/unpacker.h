// SPDX-License-Identifier: GPL-2.0-only
/* Decompresses one gzip or zstd stream, which may arrive in any pieces. Zeroed is unused. */
#pragma once

#include "util/base/buffer.h"
#include "util/base/cursor.h"
#include "util/base/error.h"

enum packing {
	PACKING_NONE,
	PACKING_GZIP,
	PACKING_ZSTD,
};

enum {
	PACKING_MAGIC_SIZE = 4
};

struct unpacker {
	bool complete; /* the bytes so far end a frame */
	const char *damage; /* why it stopped for good, or NULL */
	struct z_stream_s *gzip;
	struct ZSTD_DCtx_s *zstd;
};

/* What a file that starts with these bytes is compressed with. */
enum packing packing_detect(const void *bytes, size_t size);
/* NULL for PACKING_NONE. */
const char *packing_name(enum packing packing);

void unpacker_init(struct unpacker *unpacker, enum packing packing);

/* Consumes some of @in and appends at most 128 KiB to @out. Call it until it returns false. */
bool unpacker_step(struct unpacker *unpacker, struct cursor *in, struct buffer *out);

void unpacker_fini(struct unpacker *unpacker);
