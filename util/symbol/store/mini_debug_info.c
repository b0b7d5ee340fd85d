// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/store/mini_debug_info.h"

#include <lzma.h>

#include "util/base/buffer.h"

enum {
	CHUNK_BYTES = 1 << 16,
	/* For the result, and for the decoder: a few bytes of xz can ask for gigabytes. */
	MAX_BYTES = 256 << 20,
};

bool mini_debug_info_open(const struct elf_file *image, struct elf_file *file)
{
	struct cursor packed = elf_file_section_bytes(image, ".gnu_debugdata");
	lzma_stream stream = LZMA_STREAM_INIT;
	struct buffer unpacked = { 0 };

	if (!packed.left)
		return false;
	lzma_ret status = lzma_stream_decoder(&stream, MAX_BYTES, 0);

	stream.next_in = packed.next;
	stream.avail_in = packed.left;
	while (status == LZMA_OK && unpacked.size < MAX_BYTES) {
		stream.next_out = buffer_extend(&unpacked, CHUNK_BYTES);
		stream.avail_out = CHUNK_BYTES;
		status = lzma_code(&stream, LZMA_FINISH);
		unpacked.size -= stream.avail_out;
	}
	lzma_end(&stream);
	if (status == LZMA_STREAM_END)
		return elf_file_open_memory(file, unpacked.bytes, unpacked.size, image->path);
	buffer_fini(&unpacked);
	return false;
}
