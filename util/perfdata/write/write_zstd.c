// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/write/write_zstd.h"

#include <assert.h>
#include <zstd.h>

#include "util/perfdata/record.h"

enum {
	/* perf gives up on a record that unpacks to nothing, so each slice has to fit in one. */
	SLICE_BYTES = 64000,
	PACKED_BYTES = RECORD_MAX_SIZE - RECORD_HEADER_SIZE,
	READER_BUFFER_BYTES = 128 * 1024,
	COMPRESSION_ZSTD = 1,
};

struct compressor {
	ZSTD_CCtx *stream;
	int level;
	uint64_t bytes_in, bytes_out;
};

struct compressor *compressor_new(int level)
{
	struct compressor *compressor = xcalloc(1, sizeof(*compressor));

	compressor->stream = alloc_checked(ZSTD_createCCtx());
	compressor->level = level;
	ZSTD_CCtx_setParameter(compressor->stream, ZSTD_c_compressionLevel, level);
	return compressor;
}

void compressor_free(struct compressor *compressor)
{
	if (compressor)
		ZSTD_freeCCtx(compressor->stream);
	free(compressor);
}

/* The record is not padded: its size is all that says where the stream's bytes end. */
static void pack_slice(struct compressor *compressor, struct buffer *out, ZSTD_inBuffer slice)
{
	uint8_t *record = buffer_extend(out, RECORD_MAX_SIZE);
	ZSTD_outBuffer packed = { record + RECORD_HEADER_SIZE, PACKED_BYTES, 0 };
	size_t left = ZSTD_compressStream2(compressor->stream, &packed, &slice, ZSTD_e_flush);
	struct perf_event_header header = { RECORD_COMPRESSED, 0, RECORD_HEADER_SIZE + packed.pos };

	/* With valid parameters and room for the worst case, only an allocation can fail. */
	alloc_checked(ZSTD_isError(left) ? NULL : record);
	assert(!left);
	memcpy(record, &header, sizeof(header));
	out->size -= PACKED_BYTES - packed.pos;
	compressor->bytes_in += slice.size;
	compressor->bytes_out += header.size;
}

void compressor_pack(struct compressor *compressor, struct buffer *out,
		     const struct buffer *records)
{
	for (size_t at = 0; at < records->size; at += SLICE_BYTES)
		pack_slice(compressor, out,
			   (ZSTD_inBuffer){ records->bytes + at,
					    MIN(records->size - at, SLICE_BYTES), 0 });
}

void compressor_describe(const struct compressor *compressor, struct buffer *out)
{
	uint64_t packed = compressor->bytes_out;

	buffer_add_u32(out, 0);
	buffer_add_u32(out, COMPRESSION_ZSTD);
	buffer_add_u32(out, compressor->level);
	buffer_add_u32(out, packed ? (compressor->bytes_in + packed / 2) / packed : 0);
	buffer_add_u32(out, READER_BUFFER_BYTES);
}
