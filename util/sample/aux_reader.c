// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/aux_reader.h"

enum {
	/* Small enough to stay in the second-level cache between the kernel's copy and the decoder.
	 */
	WINDOW_SIZE = 128 << 10,
	/* An ordered scan first takes only a few samples from each run. */
	FIRST_READ_SIZE = 16 << 10,
};

void aux_reader_start(struct aux_reader *reader, const struct input *input,
		      const struct aux_run *run)
{
	uint8_t *window = reader->window ? reader->window : xmalloc(WINDOW_SIZE + AUX_READER_SLACK);

	*reader = (struct aux_reader){
		.next = window, .end = window, .run = *run, .input = input, .window = window
	};
	memset(window, 0, AUX_READER_SLACK);
}

size_t aux_reader_fill(struct aux_reader *reader, size_t wanted)
{
	size_t held = reader->end - reader->next;

	if (held >= wanted || reader->chunk == reader->run.count)
		return held;
	size_t full = reader->bytes_read ? WINDOW_SIZE : FIRST_READ_SIZE;

	reader->next = memmove(reader->window, reader->next, held);
	while (held < full && reader->chunk < reader->run.count) {
		const struct span *payload = &reader->run.chunks[reader->chunk].payload;
		size_t size = MIN(full - held, payload->size - reader->chunk_done);

		if (!input_read(reader->input, payload->offset + reader->chunk_done,
				reader->window + held, size, &reader->err)) {
			reader->failed = true;
			reader->chunk = reader->run.count;
			break;
		}
		held += size;
		reader->bytes_read += size;
		reader->chunk_done += size;
		if (reader->chunk_done == payload->size) {
			reader->chunk++;
			reader->chunk_done = 0;
		}
	}
	reader->end = memset(reader->window + held, 0, AUX_READER_SLACK);
	return held;
}

uint64_t aux_reader_offset(const struct aux_reader *reader)
{
	return reader->run.chunks[0].stream_offset + reader->bytes_read -
	       (reader->end - reader->next);
}

void aux_reader_fini(struct aux_reader *reader)
{
	free(reader->window);
	*reader = (struct aux_reader){ 0 };
}
