// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/flatten.h"

#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/perfdata/read/record_walk.h"
#include "util/perfdata/read/spool.h"

/* One file's records. All its compressed ones are a single zstd stream, cut at any byte. */
struct flattener {
	const struct source *source;
	bool swapped;
	struct spool *spool;
	struct record_walk walk;
	struct unpacker unpacker;
	struct buffer unpacked; /* starts with a record that is not yet whole */
	const char *damage;
};

static void flattener_fini(struct flattener *flattener)
{
	record_walk_fini(&flattener->walk);
	unpacker_fini(&flattener->unpacker);
	buffer_fini(&flattener->unpacked);
}

/* Recorders compress only the kernel's records, so these have no payload and do not nest. */
static size_t whole_records_size(struct flattener *flattener)
{
	struct cursor in =
		cursor_of(flattener->unpacked.bytes, flattener->unpacked.size, flattener->swapped);
	struct record record;

	for (struct cursor next = in; record_next(&next, &record); in = next) {
		if (record_is_compressed(&record) || record_payload_size(&record)) {
			flattener->damage = "it holds a record that cannot be compressed";
			return flattener->unpacked.size - in.left;
		}
	}
	if (in.left >= RECORD_HEADER_SIZE && record.size < RECORD_HEADER_SIZE)
		flattener->damage = "it holds a record with an impossible size";
	return flattener->unpacked.size - in.left;
}

/*
 * How many bytes on disk the spool's contents came from. If the current file was also compressed
 * as a whole, its part is estimated from how far the walk has got.
 */
static uint64_t stored_bytes_read(const struct flattener *flattener)
{
	const struct record_walk *walk = &flattener->walk;
	uint64_t stored = flattener->source->form->stored_bytes;
	double unread = 1 - (double)walk->rest.offset / walk->input->size;

	return stored - (uint64_t)(unread * MIN(stored, walk->input->size));
}

static bool store_whole_records(struct flattener *flattener, struct error *err)
{
	struct buffer *unpacked = &flattener->unpacked;
	size_t size = whole_records_size(flattener);

	if (!spool_add(flattener->spool, unpacked->bytes, size, err))
		return false;
	unpacked->size -= size;
	memmove(unpacked->bytes, unpacked->bytes + size, unpacked->size);
	return source_check_expansion(flattener->source, stored_bytes_read(flattener),
				      spool_size(flattener->spool), err);
}

static bool unpack_record(struct flattener *flattener, struct record *record, struct error *err)
{
	struct cursor *body = &record->body;
	struct cursor in =
		record->type == RECORD_COMPRESSED2 ? cursor_take(body, cursor_u64(body), 1) : *body;

	if (body->overran)
		flattener->damage = "a record is shorter than it says";
	if (!flattener->unpacker.zstd)
		unpacker_init(&flattener->unpacker, PACKING_ZSTD);
	flattener->source->form->compressed_records++;
	while (!flattener->damage && unpacker_step(&flattener->unpacker, &in, &flattener->unpacked))
		if (!store_whole_records(flattener, err))
			return false;
	if (!flattener->damage)
		flattener->damage = flattener->unpacker.damage;
	return true;
}

static bool copy_record(struct flattener *flattener, const struct record *record, struct error *err)
{
	return spool_add(flattener->spool, record_bytes(record), record->size, err) &&
	       spool_copy(flattener->spool, flattener->walk.input, flattener->walk.payload, err);
}

static void warn_of_loss(const struct flattener *flattener)
{
	const struct record_walk *walk = &flattener->walk;
	struct notes *notes = flattener->source->notes;

	if (flattener->damage)
		notes_warn(notes,
			   "The compressed data of %s is damaged at byte %" PRIu64
			   " (%s); what follows is left out.",
			   walk->input->name, walk->offset, flattener->damage);
	else if (walk->rest.size || flattener->unpacked.size)
		notes_warn(notes,
			   "%s is cut short or damaged at byte %" PRIu64
			   "; what follows is left out.",
			   walk->input->name, walk->rest.offset);
}

static bool flatten_span(const struct source *source, bool swapped, struct spool *spool,
			 const struct input *input, struct span span, struct error *err)
{
	SCOPED(flattener) flattener = {
		.source = source,
		.swapped = swapped,
		.spool = spool,
		.walk = record_walk_of(input, span, swapped),
	};
	struct record record;

	for (unsigned count = 1; !flattener.damage && record_walk_next(&flattener.walk, &record);
	     count++) {
		bool packed = record_is_compressed(&record);

		if (packed ? !unpack_record(&flattener, &record, err) :
			     !copy_record(&flattener, &record, err))
			return false;
		if ((packed || count % 4096 == 0) &&
		    !source_progress(source, flattener.walk.offset, input->size, err))
			return false;
	}
	if (!record_walk_check(&flattener.walk, err) || !input_check_unchanged(input, err))
		return false;
	warn_of_loss(&flattener);
	return true;
}

static bool flatten_member(const struct source *source, bool swapped, struct spool *spool,
			   const char *path, struct error *err)
{
	SCOPED(input) input = { 0 };

	if (!source_open_member(source, path, &input, err))
		return false;
	source->form->stored_bytes += input.size;
	return flatten_span(source, swapped, spool, &input, (struct span){ 0, input.size }, err);
}

bool flatten_records(const struct source *source, bool swapped, const struct member_list *members,
		     struct input *records, struct span *data, struct error *err)
{
	SCOPED(spool) spool = { 0 };

	if (!spool_open(&spool, source->name, err) ||
	    !flatten_span(source, swapped, &spool, records, *data, err))
		return false;
	ARRAY_FOR_EACH(path, &members->paths)
		if (!flatten_member(source, swapped, &spool, *path, err))
			return false;
	*data = (struct span){ 0, spool_size(&spool) };
	return spool_replace(&spool, records, err);
}
