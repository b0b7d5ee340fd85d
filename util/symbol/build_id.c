// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/build_id.h"

#include <elf.h>
#include <stdio.h>

#include "util/base/cursor.h"
#include "util/base/file.h"
#include "util/base/scoped.h"

struct build_id_text build_id_text(const struct build_id *id)
{
	struct build_id_text text = { "" };

	for (size_t i = 0; i < id->size && i < BUILD_ID_MAX; i++)
		snprintf(text.hex + 2 * i, 3, "%02x", id->bytes[i]);
	return text;
}

struct build_id build_id_of(const void *bytes, size_t size)
{
	struct build_id id = { .size = MIN(size, BUILD_ID_MAX) };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	for (size_t i = 0; i < BUILD_ID_MAX; i++)
		if ((i < a->size ? a->bytes[i] : 0) != (i < b->size ? b->bytes[i] : 0))
			return false;
	return a->size && b->size;
}

bool build_id_from_notes(const void *notes, size_t size, bool swapped, struct build_id *id)
{
	struct cursor in = cursor_of(notes, size, swapped);

	*id = (struct build_id){ 0 };
	while (in.left && !id->size) {
		uint64_t name_size = cursor_u32(&in), body_size = cursor_u32(&in);
		uint32_t type = cursor_u32(&in);
		const uint8_t *name = cursor_bytes(&in, ROUND_UP(name_size, 4));
		const uint8_t *body = cursor_bytes(&in, body_size);

		if (name && body && type == NT_GNU_BUILD_ID && name_size == 4 &&
		    !memcmp(name, "GNU", 4))
			*id = build_id_of(body, body_size);
		cursor_bytes(&in, -body_size % 4);
	}
	return id->size;
}

bool build_id_of_running_kernel(struct build_id *id)
{
	struct error ignored;
	SCOPED_CLOSE int fd = file_open_regular("/sys/kernel/notes", &ignored);
	uint8_t notes[4096];
	ssize_t size = fd < 0 ? 0 : read(fd, notes, sizeof(notes));

	return build_id_from_notes(notes, MAX(size, 0), false, id);
}
