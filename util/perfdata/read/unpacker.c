// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/unpacker.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
	STEP_BYTES = 128 * 1024,
	GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

enum packing packing_detect(const void *bytes, size_t size)
{
	struct cursor in = cursor_of_little_endian(bytes, size);
	uint32_t magic = cursor_u32(&in);

	if ((magic & 0xffffff) == 0x088b1f)
		return PACKING_GZIP;
	if (magic == ZSTD_MAGICNUMBER ||
	    (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
		return PACKING_ZSTD;
	return PACKING_NONE;
}

const char *packing_name(enum packing packing)
{
	static const char *const names[] = { [PACKING_GZIP] = "gzip", [PACKING_ZSTD] = "zstd" };

	return names[packing];
}

void unpacker_init(struct unpacker *unpacker, enum packing packing)
{
	if (packing == PACKING_ZSTD)
		unpacker->zstd = alloc_checked(ZSTD_createDCtx());
	if (packing != PACKING_GZIP)
		return;
	unpacker->gzip = xcalloc(1, sizeof(*unpacker->gzip));
	if (inflateInit2(unpacker->gzip, GZIP_WINDOW_BITS) != Z_OK)
		unpacker->damage = "zlib cannot start";
}

/* Both return how many bytes they gave. */
static size_t step_zstd(struct unpacker *unpacker, struct cursor *in, uint8_t *room)
{
	ZSTD_inBuffer from = { in->next, in->left, 0 };
	ZSTD_outBuffer to = { room, STEP_BYTES, 0 };
	size_t status = ZSTD_decompressStream(unpacker->zstd, &to, &from);

	if (ZSTD_isError(status))
		unpacker->damage = ZSTD_getErrorName(status);
	unpacker->complete = !status;
	cursor_bytes(in, from.pos);
	return to.pos;
}

static size_t step_gzip(struct unpacker *unpacker, struct cursor *in, uint8_t *room)
{
	z_stream *stream = unpacker->gzip;

	/* Members may follow one another. */
	if (unpacker->complete)
		inflateReset(stream);
	stream->next_in = in->next;
	stream->avail_in = in->left;
	stream->next_out = room;
	stream->avail_out = STEP_BYTES;
	int status = inflate(stream, Z_NO_FLUSH);

	if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
		unpacker->damage = stream->msg ? stream->msg : zError(status);
	unpacker->complete = status == Z_STREAM_END;
	cursor_bytes(in, in->left - stream->avail_in);
	return STEP_BYTES - stream->avail_out;
}

bool unpacker_step(struct unpacker *unpacker, struct cursor *in, struct buffer *out)
{
	size_t left = in->left;

	if (unpacker->damage || (unpacker->complete && !left))
		return false;
	uint8_t *room = buffer_extend(out, STEP_BYTES);
	size_t given =
		unpacker->zstd ? step_zstd(unpacker, in, room) : step_gzip(unpacker, in, room);

	out->size -= STEP_BYTES - given;
	return given || in->left < left;
}

void unpacker_fini(struct unpacker *unpacker)
{
	if (unpacker->gzip)
		inflateEnd(unpacker->gzip);
	free(unpacker->gzip);
	ZSTD_freeDCtx(unpacker->zstd);
	*unpacker = (struct unpacker){ 0 };
}
