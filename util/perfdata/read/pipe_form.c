// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/pipe_form.h"

#include "util/base/scoped.h"
#include "util/perfdata/attr.h"
#include "util/perfdata/carrier.h"
#include "util/perfdata/limits.h"
#include "util/perfdata/read/event_list.h"
#include "util/perfdata/read/flatten.h"
#include "util/perfdata/read/record_walk.h"
#include "util/perfdata/read/spool.h"

struct gathering {
	struct perfdata *file;
	struct record_walk walk;
	ARRAY(struct span) pieces[FEATURE_LIMIT]; /* of each feature's body */
	size_t piece_count, type_count;
	bool met_compressed;
};

static void gathering_fini(struct gathering *gathering)
{
	record_walk_fini(&gathering->walk);
	for (size_t i = 0; i < FEATURE_LIMIT; i++)
		ARRAY_FREE(&gathering->pieces[i]);
}

static void add_piece(struct gathering *gathering, uint64_t feature, struct span piece)
{
	if (feature >= FEATURE_LIMIT || !piece.size)
		return;
	ARRAY_PUSH(&gathering->pieces[feature], piece);
	gathering->piece_count++;
}

/* The mark that ends the features has no body, so it changes nothing. */
static void set_piece(struct gathering *gathering, uint64_t feature, struct span piece)
{
	if (feature < FEATURE_LIMIT && piece.size)
		gathering->pieces[feature].count = 0;
	add_piece(gathering, feature, piece);
}

/* Where the unread part of the current record's body lies. */
static struct span span_of_rest(const struct gathering *gathering, const struct cursor *body)
{
	return (struct span){ gathering->walk.payload.offset - body->left, body->left };
}

static void take_event_type(struct gathering *gathering, struct cursor body)
{
	struct cursor in = body;

	if (cursor_u64(&in) != CARRIER_MAGIC) {
		/* Each searches all events, and a recorder writes at most one for each. */
		if (gathering->type_count++ < gathering->file->events.list.count)
			event_list_name_types(&gathering->file->events, body);
		return;
	}
	uint32_t feature = cursor_u32(&in), size = cursor_u32(&in);
	struct span piece = span_of_rest(gathering, &in);

	add_piece(gathering, feature, (struct span){ piece.offset, MIN(piece.size, size) });
}

static void take_feature(struct gathering *gathering, struct cursor body)
{
	uint64_t feature = cursor_u64(&body);

	set_piece(gathering, feature, span_of_rest(gathering, &body));
}

static bool take_attr(struct perfdata *file, struct cursor body, struct error *err)
{
	struct cursor attr = cursor_take(&body, attr_recorded_size(body), 1);

	if (attr.left < PERF_ATTR_SIZE_VER0)
		return error_set(err, "%s is damaged where it describes event %zu", file->name,
				 file->events.list.count + 1);
	return event_list_add(&file->events, attr, body, err);
}

static bool take_record(struct gathering *gathering, const struct record *record, struct error *err)
{
	const struct record_walk *walk = &gathering->walk;

	if (record->type == RECORD_HEADER_ATTR)
		return take_attr(gathering->file, record->body, err);
	if (record->type == RECORD_HEADER_EVENT_TYPE)
		take_event_type(gathering, record->body);
	else if (record->type == RECORD_TRACING_DATA)
		set_piece(gathering, FEATURE_TRACING_DATA, walk->payload);
	else if (record->type == RECORD_BUILD_ID)
		add_piece(gathering, FEATURE_BUILD_ID, (struct span){ walk->offset, record->size });
	else if (record->type == RECORD_EVENT_UPDATE)
		event_list_update(&gathering->file->events, record->body);
	else if (record->type == RECORD_HEADER_FEATURE)
		take_feature(gathering, record->body);
	return limit_check(gathering->piece_count, LIMIT_HEADER_RECORDS, "header records", err);
}

/* Stops at the first compressed record, which the walk's offset then gives. */
static bool gather(struct gathering *gathering, struct span span, struct error *err)
{
	struct perfdata *file = gathering->file;
	struct record record;

	record_walk_fini(&gathering->walk);
	gathering->walk = record_walk_of(&file->records, span, file->swapped);
	while (record_walk_next(&gathering->walk, &record)) {
		if (record.type < RECORD_FIRST_USER_TYPE)
			continue;
		gathering->met_compressed = record_is_compressed(&record);
		if (gathering->met_compressed)
			break;
		if (!take_record(gathering, &record, err))
			return false;
	}
	return record_walk_check(&gathering->walk, err);
}

static bool join_pieces(const struct gathering *gathering, unsigned feature, struct spool *spool,
			struct error *err)
{
	struct perfdata *file = gathering->file;
	struct span *section = &file->features.sections[feature];
	uint64_t start = spool_size(spool);

	if (section->size && !spool_copy(spool, &file->meta, *section, err))
		return false;
	for (size_t i = 0; !section->size && i < gathering->pieces[feature].count; i++)
		if (!spool_copy(spool, &file->records, gathering->pieces[feature].items[i], err))
			return false;
	*section = (struct span){ start, spool_size(spool) - start };
	return true;
}

/* Gives each feature one span, as in the file form. */
static bool join_features(const struct gathering *gathering, struct error *err)
{
	SCOPED(spool) spool = { 0 };

	if (!spool_open(&spool, gathering->file->name, err))
		return false;
	for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++)
		if (!join_pieces(gathering, feature, &spool, err))
			return false;
	return spool_replace(&spool, &gathering->file->meta, err);
}

/* Flattening keeps what precedes the first compressed record, but moves it to offset 0. */
static bool gather_after_flattening(const struct opening *opening, struct gathering *gathering,
				    struct error *err)
{
	struct perfdata *file = opening->file;
	uint64_t shift = file->data.offset, done = gathering->walk.offset - shift;

	if (!flatten_records(opening, &(struct member_list){ 0 }, err))
		return false;
	for (size_t i = 0; i < FEATURE_LIMIT; i++)
		ARRAY_FOR_EACH(piece, &gathering->pieces[i])
			piece->offset -= shift;
	return gather(gathering, (struct span){ done, file->data.size - done }, err);
}

bool pipe_form_load(const struct opening *opening, struct error *err)
{
	SCOPED(gathering) gathering = { .file = opening->file };

	if (!gather(&gathering, opening->file->data, err))
		return false;
	if (gathering.met_compressed && !gather_after_flattening(opening, &gathering, err))
		return false;
	return join_features(&gathering, err);
}

bool pipe_form_supply_features(struct perfdata *file, struct span span, struct error *err)
{
	SCOPED(gathering) gathering = { .file = file };

	return gather(&gathering, span, err) &&
	       (!gathering.piece_count || join_features(&gathering, err));
}
