// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/header.h"

#include <inttypes.h>

enum {
	HEADER_SIZE_NO_FEATURES = 72
};

/* Little-endian, big-endian, and either before perf 3.4. */
static const char *const magics[] = { "PERFILE2", "2ELIFREP", "PERFFILE" };

static const struct {
	const char *magic, *kind, *remedy;
} other_formats[] = {
	{ "\177ELF", "a program", "record it first: memprof record -- PROGRAM" },
	{ "\3757zXZ", "compressed with xz", "pipe it in: xz -dc FILE | memprof ... -i -" },
	{ "BZh", "compressed with bzip2", "pipe it in: bzip2 -dc FILE | memprof ... -i -" },
	{ "PK\3\4", "a zip archive", "unpack it first" },
	{ "version https://git-lfs", "a Git LFS pointer", "fetch the file with git lfs pull" },
};

bool header_check_magic(const void *bytes, size_t size, const char *name, struct error *err)
{
	if (!size)
		return error_set(err, "%s is empty", name);
	for (size_t i = 0; i < COUNT_OF(magics); i++)
		if (!memcmp(bytes, magics[i], MIN(size, HEADER_MAGIC_SIZE)))
			return true;
	for (size_t i = 0; i < COUNT_OF(other_formats); i++) {
		size_t length = strlen(other_formats[i].magic);

		if (size >= length && !memcmp(bytes, other_formats[i].magic, length)) {
			error_set(err, "%s is not a perf.data file: it is %s", name,
				  other_formats[i].kind);
			return error_remedy(err, "%s", other_formats[i].remedy);
		}
	}
	return error_set(err, "%s is not a perf.data file", name);
}

/*
 * The bitmap is made of the recorder's longs, so a 32-bit big-endian one exchanges the halves of
 * our words. The host name, which perf always writes, shows it.
 */
static void take_feature_bits(struct header *header, struct cursor *in)
{
	bool big_endian = in->swapped == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
	uint64_t *words = header->feature_bits;

	for (size_t i = 0; i < COUNT_OF(header->feature_bits); i++)
		words[i] = cursor_u64(in);
	if (!big_endian || header_has_feature(header, FEATURE_HOSTNAME) ||
	    !header_has_feature(header, FEATURE_HOSTNAME + 32))
		return;
	for (size_t i = 0; i < COUNT_OF(header->feature_bits); i++)
		words[i] = words[i] << 32 | words[i] >> 32;
}

static void take_file_fields(struct header *header, struct cursor *in, uint64_t size)
{
	header->attr_entry_size = cursor_u64(in);
	header->attrs = cursor_span(in);
	header->data = cursor_span(in);
	header->event_types = cursor_span(in);
	if (size != HEADER_SIZE_NO_FEATURES)
		take_feature_bits(header, in);
}

static bool parse(struct header *header, struct cursor in, const char *name, struct error *err)
{
	cursor_bytes(&in, HEADER_MAGIC_SIZE);
	uint64_t size = cursor_u64(&in);

	/* The oldest magic reads the same in both orders, but the header's size is always small. */
	in.swapped = size > UINT32_MAX;
	if (in.swapped)
		size = __builtin_bswap64(size);
	*header = (struct header){ .swapped = in.swapped, .pipe = size == HEADER_SIZE_PIPE };
	if (!header->pipe)
		take_file_fields(header, &in, size);
	if (in.overran)
		return error_set(err, "%s is cut short inside its header", name);
	if (!header->pipe && size != HEADER_SIZE_NO_FEATURES && size < HEADER_SIZE_FILE)
		return error_set(err,
				 "%s is damaged: its header claims to be %" PRIu64 " bytes long",
				 name, size);
	return true;
}

bool header_read(struct header *header, const struct input *input, struct error *err)
{
	uint8_t bytes[HEADER_SIZE_FILE];
	size_t size = MIN(input->size, sizeof(bytes));

	return input_read(input, 0, bytes, size, err) &&
	       header_check_magic(bytes, size, input->name, err) &&
	       parse(header, cursor_of(bytes, size, false), input->name, err);
}
