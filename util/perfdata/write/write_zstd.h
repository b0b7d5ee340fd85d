// SPDX-License-Identifier: GPL-2.0-only
/* Packs records into COMPRESSED records, as one zstd stream. For the writer alone. */
#pragma once

#include "util/base/buffer.h"

struct compressor;

struct compressor *compressor_new(int level) NEVER_NULL;
void compressor_free(struct compressor *compressor);

/* Appends COMPRESSED records from which all of @records can be unpacked. */
void compressor_pack(struct compressor *compressor, struct buffer *out,
		     const struct buffer *records);

/* The body of FEATURE_COMPRESSED, with the ratio so far. */
void compressor_describe(const struct compressor *compressor, struct buffer *out);
