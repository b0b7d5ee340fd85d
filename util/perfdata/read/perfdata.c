// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/perfdata.h"

#include "util/base/scoped.h"
#include "util/perfdata/attr.h"
#include "util/perfdata/limits.h"
#include "util/perfdata/read/event_list.h"
#include "util/perfdata/read/feature_parsers.h"
#include "util/perfdata/read/flatten.h"
#include "util/perfdata/read/header.h"
#include "util/perfdata/read/record_walk.h"
#include "util/perfdata/read/spool.h"

enum {
	SPAN_SIZE = 16,
	DIRECTORY_VERSION = 1,
	EXTENSION_HEADER_SIZE = 16,
	MAX_EXTENSIONS = 4096,
	SIMPLEPERF_TRACING_DATA = 32777,
	/* No writer's last feature ends in this many zeros: a string is padded with at most 64. */
	MIN_LOST_ZEROS = 192,
};

/*
 * The pipe form needs no seeking: its attrs and features are records among the others, and one
 * feature may come in several pieces. This notes where the pieces lie, to join them afterwards.
 */
struct feature_scan {
	struct perfdata *file;
	struct record_walk walk;
	ARRAY(struct span) pieces[FEATURE_LIMIT]; /* of each feature's body */
	size_t piece_count, type_count;
	bool met_compressed;
};

static void feature_scan_fini(struct feature_scan *scan)
{
	record_walk_fini(&scan->walk);
	for (size_t i = 0; i < FEATURE_LIMIT; i++)
		ARRAY_FREE(&scan->pieces[i]);
}

static void add_piece(struct feature_scan *scan, uint64_t feature, struct span piece)
{
	if (feature >= FEATURE_LIMIT || !piece.size)
		return;
	ARRAY_PUSH(&scan->pieces[feature], piece);
	scan->piece_count++;
}

/* Replaces a feature's pieces, unless @piece is empty, as that of perf's end marker is. */
static void set_piece(struct feature_scan *scan, uint64_t feature, struct span piece)
{
	if (feature < FEATURE_LIMIT && piece.size)
		scan->pieces[feature].count = 0;
	add_piece(scan, feature, piece);
}

/* Where the unread part of the current record's body lies. */
static struct span span_of_rest(const struct feature_scan *scan, const struct cursor *body)
{
	return (struct span){ scan->walk.payload.offset - body->left, body->left };
}

/* Of the TRACING_DATA record that @walk is at: it follows the record, or lies inside. */
static struct span span_of_tracing_data(const struct record_walk *walk, struct cursor body)
{
	uint32_t size = cursor_u32(&body);

	if (walk->payload.size)
		return walk->payload;
	return (struct span){ walk->payload.offset - body.left, MIN(size, body.left) };
}

static void take_event_type(struct feature_scan *scan, struct cursor body)
{
	struct cursor in = body;

	if (cursor_u64(&in) != CARRIER_MAGIC) {
		/* A recorder writes at most one for each event; more would take quadratic time. */
		if (scan->type_count++ < scan->file->events.list.count)
			event_list_name_types(&scan->file->events, body);
		return;
	}
	uint32_t feature = cursor_u32(&in), size = cursor_u32(&in);
	struct span piece = span_of_rest(scan, &in);

	add_piece(scan, feature, (struct span){ piece.offset, MIN(piece.size, size) });
}

static void take_feature(struct feature_scan *scan, struct cursor body)
{
	uint64_t feature = cursor_u64(&body);

	set_piece(scan, feature, span_of_rest(scan, &body));
}

static bool take_attr(struct perfdata *file, struct cursor body, struct error *err)
{
	struct cursor attr = cursor_take(&body, attr_recorded_size(body), 1);

	if (attr.left < PERF_ATTR_SIZE_VER0)
		return error_set(err, "%s is damaged where it describes event %zu", file->name,
				 file->events.list.count + 1);
	return event_list_add(&file->events, attr, body, err);
}

static bool take_record(struct feature_scan *scan, const struct record *record, struct error *err)
{
	const struct record_walk *walk = &scan->walk;

	if (record->type == RECORD_HEADER_ATTR)
		return take_attr(scan->file, record->body, err);
	if (record->type == RECORD_HEADER_EVENT_TYPE)
		take_event_type(scan, record->body);
	else if (record->type == RECORD_TRACING_DATA)
		set_piece(scan, FEATURE_TRACING_DATA, span_of_tracing_data(walk, record->body));
	else if (record->type == RECORD_BUILD_ID)
		add_piece(scan, FEATURE_BUILD_ID, (struct span){ walk->offset, record->size });
	else if (record->type == RECORD_EVENT_UPDATE)
		event_list_update(&scan->file->events, record->body);
	else if (record->type == RECORD_HEADER_FEATURE)
		take_feature(scan, record->body);
	return limit_check(scan->piece_count, LIMIT_HEADER_RECORDS, "header records", err);
}

/* Stops at the first compressed record, which the walk's offset then gives. */
static bool scan_records(struct feature_scan *scan, struct span span, struct error *err)
{
	struct perfdata *file = scan->file;
	struct record record;

	record_walk_fini(&scan->walk);
	scan->walk = record_walk_of(&file->records, span, file->swapped);
	while (record_walk_next(&scan->walk, &record)) {
		if (record.type < RECORD_FIRST_USER_TYPE)
			continue;
		scan->met_compressed = record_is_compressed(&record);
		if (scan->met_compressed)
			break;
		if (!take_record(scan, &record, err))
			return false;
	}
	return record_walk_check(&scan->walk, err);
}

static bool join_pieces(const struct feature_scan *scan, unsigned feature, struct spool *spool,
			struct error *err)
{
	struct perfdata *file = scan->file;
	struct span *section = &file->features.sections[feature];
	uint64_t start = spool_size(spool);

	if (section->size && !spool_copy(spool, &file->meta, *section, err))
		return false;
	for (size_t i = 0; !section->size && i < scan->pieces[feature].count; i++)
		if (!spool_copy(spool, &file->records, scan->pieces[feature].items[i], err))
			return false;
	*section = (struct span){ start, spool_size(spool) - start };
	return true;
}

/* Gives each feature one span, as in the file form. */
static bool join_features(const struct feature_scan *scan, struct error *err)
{
	SCOPED(spool) spool = { 0 };

	if (!spool_open(&spool, scan->file->name, err))
		return false;
	for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++)
		if (!join_pieces(scan, feature, &spool, err))
			return false;
	return spool_replace(&spool, &scan->file->meta, err);
}

/* Flattening keeps what precedes the first compressed record, but moves it to offset 0. */
static bool scan_after_flattening(const struct source *source, struct feature_scan *scan,
				  struct error *err)
{
	struct perfdata *file = scan->file;
	uint64_t shift = file->data.offset, done = scan->walk.offset - shift;

	if (!flatten_records(source, file->swapped, &(struct member_list){ 0 }, &file->records,
			     &file->data, err))
		return false;
	for (size_t i = 0; i < FEATURE_LIMIT; i++)
		ARRAY_FOR_EACH(piece, &scan->pieces[i])
			piece->offset -= shift;
	return scan_records(scan, (struct span){ done, file->data.size - done }, err);
}

static bool load_pipe_form(struct perfdata *file, const struct source *source, struct error *err)
{
	SCOPED(feature_scan) scan = { .file = file };

	if (!scan_records(&scan, file->data, err))
		return false;
	if (scan.met_compressed && !scan_after_flattening(source, &scan, err))
		return false;
	return join_features(&scan, err);
}

/* Supplies the sections that a file lacks from pipe-form records at @span. */
static bool supply_features(struct perfdata *file, struct span span, struct error *err)
{
	SCOPED(feature_scan) scan = { .file = file };

	return scan_records(&scan, span, err) && (!scan.piece_count || join_features(&scan, err));
}

static bool load_event(struct perfdata *file, struct cursor entry, uint64_t *id_bytes,
		       struct error *err)
{
	SCOPED(buffer) ids = { 0 };
	struct cursor attr = cursor_take(&entry, entry.left - SPAN_SIZE, 1);
	struct span span = cursor_span(&entry);

	/* Events that all point at one long list would take far more memory than the file has. */
	if (!input_holds(&file->meta, span) || (*id_bytes += span.size) > file->meta.size)
		return error_set(err, "%s is cut short or damaged in its event ids", file->name);
	return limit_check(*id_bytes / 8, LIMIT_EVENT_IDS, "event ids", err) &&
	       input_read_span(&file->meta, span, &ids, err) &&
	       event_list_add(&file->events, attr, perfdata_cursor(file, &ids), err);
}

static bool load_events(struct perfdata *file, const struct header *header, struct error *err)
{
	SCOPED(buffer) entries = { 0 };
	uint64_t size = header->attr_entry_size, id_bytes = 0;

	if (size < PERF_ATTR_SIZE_VER0 + SPAN_SIZE || size > RECORD_MAX_SIZE)
		return error_set(err,
				 "%s is damaged: its events claim to be %" PRIu64 " bytes long",
				 file->name, size);
	if (!input_holds(&file->meta, header->attrs))
		return error_set(err, "%s is cut short: its list of events is missing", file->name);
	if (!limit_check(header->attrs.size / size, LIMIT_EVENTS, "events", err) ||
	    !input_read_span(&file->meta, header->attrs, &entries, err))
		return false;
	for (struct cursor in = perfdata_cursor(file, &entries); in.left >= size;)
		if (!load_event(file, cursor_take(&in, 1, size), &id_bytes, err))
			return false;
	return true;
}

/*
 * The header's event_types span held the names of tracepoints until perf 3.11. Our writer puts
 * there, as records, the features that it knew from the start, for the case that it never finishes.
 */
static bool load_event_types(struct perfdata *file, struct span span, struct error *err)
{
	SCOPED(buffer) bytes = { 0 };
	struct record first;

	if (!input_holds(&file->meta, span))
		return true;
	if (!input_read_span(&file->meta, span, &bytes, err))
		return false;
	struct cursor in = perfdata_cursor(file, &bytes);

	if (record_next(&in, &first) && first.type == RECORD_HEADER_FEATURE)
		return !file->unfinished || supply_features(file, span, err);
	event_list_name_types(&file->events, perfdata_cursor(file, &bytes));
	return true;
}

/*
 * After a power cut a file can have its full size, with zeros for the blocks that never reached the
 * disk. Gives the size without those, so that it is read like a file that was cut there.
 */
static bool find_written_size(const struct input *input, uint64_t *size, struct error *err)
{
	SCOPED(buffer) bytes = { 0 };
	uint64_t end = input->size;

	for (size_t wanted = 512; end && !bytes.size; wanted = MIN(2 * wanted, 1 << 20)) {
		struct span span = { end - MIN(end, wanted), MIN(end, wanted) };

		if (!input_read_span(input, span, &bytes, err))
			return false;
		while (bytes.size && !bytes.bytes[bytes.size - 1])
			bytes.size--;
		end = span.offset + bytes.size;
	}
	*size = input->size - end < MIN_LOST_ZEROS ? input->size : end;
	return true;
}

/* The table follows the data: a span for each feature bit that is set. */
static bool locate_features(struct perfdata *file, const struct header *header, uint64_t written,
			    struct error *err)
{
	uint8_t table[FEATURE_LIMIT * SPAN_SIZE] = { 0 };
	uint64_t offset = file->data.offset + file->data.size, total = 0;
	size_t size = MIN(sizeof(table), written - offset);
	struct cursor in = cursor_of(table, size, file->swapped);

	if (!input_read(&file->meta, offset, table, size, err))
		return false;
	for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++) {
		if (!header_has_feature(header, feature))
			continue;
		struct span span = cursor_span(&in);

		/* Sections that together exceed the file must overlap. */
		if (in.overran || !span_ends_within(span, written) ||
		    total + span.size > file->meta.size) {
			file->unfinished = true;
			continue;
		}
		file->features.sections[feature] = span;
		total += span.size;
	}
	return true;
}

static size_t count_features(const struct header *header)
{
	size_t count = 0;

	for (size_t i = 0; i < COUNT_OF(header->feature_bits); i++)
		count += __builtin_popcountll(header->feature_bits[i]);
	return count;
}

/* A finished recording without records also has a data size of 0, but its feature table follows. */
static bool has_table_for_data(const struct perfdata *file, const struct header *header)
{
	uint8_t bytes[SPAN_SIZE] = { 0 };
	struct cursor in = cursor_of(bytes, sizeof(bytes), file->swapped);
	struct error ignored;

	if (!input_read(&file->meta, file->data.offset, bytes, sizeof(bytes), &ignored))
		return false;
	struct span first = cursor_span(&in);

	return first.offset >= file->data.offset + count_features(header) * SPAN_SIZE &&
	       input_holds(&file->meta, first);
}

static void warn_unfinished(const struct perfdata *file, const struct header *header,
			    uint64_t written, struct notes *notes)
{
	static const char loss[] = "What it says of the machine and the binaries is incomplete.";

	if (written < file->meta.size)
		notes_warn(notes,
			   "%s ends in %" PRIu64 " bytes of zeros, as after a power cut. %s%s",
			   file->name, file->meta.size - written,
			   file->data.size < header->data.size ? "Its last records are lost. " : "",
			   loss);
	else if (file->data.size < header->data.size)
		notes_warn(notes,
			   "%s is cut short: it has %" PRIu64 " of its %" PRIu64
			   " bytes of records. %s",
			   file->name, file->data.size, header->data.size, loss);
	else if (header->data.size)
		notes_warn(notes, "%s is cut short or damaged after its records. %s", file->name,
			   loss);
	else
		notes_warn(notes,
			   "%s was not finished: its recorder was killed or is still running. %s",
			   file->name, loss);
}

static bool locate_data(struct perfdata *file, const struct header *header, uint64_t written,
			struct error *err)
{
	file->data = header->data;
	if (file->data.offset > file->meta.size)
		return error_set(err, "%s is cut short before its first record", file->name);
	if (span_ends_within(file->data, written) &&
	    (file->data.size || has_table_for_data(file, header)))
		return locate_features(file, header, written, err);
	file->data.size = written - MIN(written, file->data.offset);
	file->unfinished = true;
	return true;
}

static bool has_tracepoints(const struct events *events)
{
	ARRAY_FOR_EACH(event, &events->list)
		if (event->attr.type == PERF_TYPE_TRACEPOINT)
			return true;
	return false;
}

/* simpleperf gives the tracepoints' formats in a record before the samples, not as a feature. */
static void find_tracing_record(struct perfdata *file)
{
	SCOPED(record_walk) walk = record_walk_of(&file->meta, file->data, file->swapped);
	struct span *section = &file->features.sections[FEATURE_TRACING_DATA];
	struct record record;

	while (!section->size && record_walk_next(&walk, &record) &&
	       record.type != PERF_RECORD_SAMPLE)
		if (record.type == RECORD_TRACING_DATA || record.type == SIMPLEPERF_TRACING_DATA)
			*section = span_of_tracing_data(&walk, record.body);
}

/* The file form is seekable: its header points at the attrs, the data and the features. */
static bool follow_header(struct perfdata *file, const struct header *header, struct notes *notes,
			  struct error *err)
{
	uint64_t written = file->meta.size;

	/* Without features a file ends with a record, which may well end in zeros. */
	if (!load_events(file, header, err) ||
	    (count_features(header) && header->data.size &&
	     !find_written_size(&file->meta, &written, err)) ||
	    !locate_data(file, header, written, err))
		return false;
	if (file->unfinished)
		warn_unfinished(file, header, written, notes);
	/* Our writer clears the bits when the disk fills up before the features. */
	file->unfinished |= !count_features(header);
	if (has_tracepoints(&file->events))
		find_tracing_record(file);
	return load_event_types(file, header->event_types, err);
}

static void warn_damaged(const struct perfdata *file, const char *title, struct notes *notes)
{
	notes_warn(notes, "The header of %s is damaged where it gives the %s.", file->name, title);
}

/* Lists the sections of FEATURE_MEMPROF. False if they break off, so that later ones are lost. */
static bool locate_extensions(struct perfdata *file)
{
	struct span rest = file->features.sections[FEATURE_MEMPROF];
	uint8_t bytes[EXTENSION_HEADER_SIZE] = { 0 };
	struct error ignored;

	while (rest.size >= sizeof(bytes) && file->features.extensions.count < MAX_EXTENSIONS &&
	       input_read(&file->meta, rest.offset, bytes, sizeof(bytes), &ignored)) {
		struct cursor in = cursor_of(bytes, sizeof(bytes), file->swapped);
		struct extension section = { .tag = cursor_u32(&in) };

		section.version = cursor_u32(&in);
		section.body = (struct span){ rest.offset + sizeof(bytes), cursor_u64(&in) };
		if (section.body.size > rest.size - sizeof(bytes))
			break;
		ARRAY_PUSH(&file->features.extensions, section);
		uint64_t size = MIN(rest.size, sizeof(bytes) + ROUND_UP(section.body.size, 8));

		rest = (struct span){ rest.offset + size, rest.size - size };
	}
	return !rest.size;
}

static bool parse_features(struct perfdata *file, struct notes *notes, struct error *err)
{
	SCOPED(buffer) body = { 0 };

	for (const struct feature_parser *parser = feature_parsers; parser->title; parser++) {
		if (!perfdata_read_feature(file, parser->feature, &body, err))
			return false;
		struct cursor in = perfdata_cursor(file, &body);

		if (body.size && !parser->parse(&file->features, &in, err))
			return false;
		if (in.overran)
			warn_damaged(file, parser->title, notes);
	}
	if (!locate_extensions(file))
		warn_damaged(file, "list of memprof's own sections", notes);
	return true;
}

static bool name_events(struct perfdata *file, struct notes *notes, struct error *err)
{
	SCOPED(buffer) body = { 0 };

	if (!file->events.list.count)
		return error_set(err, "%s is cut short or damaged: it describes no event",
				 file->name);
	if (!perfdata_read_feature(file, FEATURE_EVENT_DESC, &body, err))
		return false;
	if (body.size && !event_list_describe(&file->events, perfdata_cursor(file, &body)))
		warn_damaged(file, "event names", notes);
	return event_list_finish(&file->events, notes, err);
}

/* Only the header of a finished recording can be trusted to say that nothing is compressed. */
static bool has_compressed_records(const struct perfdata *file, const struct header *header)
{
	SCOPED(record_walk) walk = record_walk_of(&file->records, file->data, file->swapped);
	struct record record;

	if (!file->unfinished && !header_has_feature(header, FEATURE_COMPRESSED))
		return false;
	while (record_walk_next(&walk, &record))
		if (record_is_compressed(&record))
			return true;
	return false;
}

static bool check_directory_version(const struct perfdata *file, struct error *err)
{
	SCOPED(buffer) body = { 0 };

	if (!perfdata_read_feature(file, FEATURE_DIRECTORY, &body, err))
		return false;
	struct cursor in = perfdata_cursor(file, &body);
	uint64_t version = cursor_u64(&in);

	return version <= DIRECTORY_VERSION ||
	       error_set(err, "%s has directory format %" PRIu64 ", and memprof reads only %d",
			 file->name, version, DIRECTORY_VERSION);
}

static bool load_file_form(struct perfdata *file, const struct source *source,
			   const struct header *header, struct error *err)
{
	struct member_list members = { 0 };
	bool loaded = follow_header(file, header, source->notes, err) &&
		      source_list_members(source, header_has_feature(header, FEATURE_DIRECTORY),
					  &members, err) &&
		      (!file->form.directory || check_directory_version(file, err));

	if (loaded && (members.paths.count || has_compressed_records(file, header)))
		loaded = flatten_records(source, file->swapped, &members, &file->records,
					 &file->data, err);
	ARRAY_FREE(&members.paths);
	return loaded;
}

static bool load(struct perfdata *file, const struct source *source, struct error *err)
{
	struct header header;

	if (!header_read(&header, &file->meta, err) ||
	    !input_share(&file->records, &file->meta, err))
		return false;
	file->swapped = header.swapped;
	file->form.pipe = header.pipe;
	if (!header.pipe)
		return load_file_form(file, source, &header, err);
	file->data = (struct span){ HEADER_SIZE_PIPE, file->records.size - HEADER_SIZE_PIPE };
	return load_pipe_form(file, source, err);
}

bool perfdata_open(struct perfdata *file, const struct perfdata_options *options,
		   struct notes *notes, struct error *err)
{
	*file = (struct perfdata){ 0 };
	file->name = strcmp(options->path, "-") ?
			     arena_strdup(&file->features.arena, options->path) :
			     "standard input";
	const struct source source = {
		.path = options->path,
		.name = file->name,
		.force = options->force,
		.progress = options->progress,
		.notes = notes,
		.arena = &file->features.arena,
		.form = &file->form,
	};

	return source_open(&source, &file->meta, err) && load(file, &source, err) &&
	       parse_features(file, notes, err) && name_events(file, notes, err);
}

bool perfdata_read_feature(const struct perfdata *file, enum feature feature, struct buffer *body,
			   struct error *err)
{
	return input_read_span(&file->meta, file->features.sections[feature], body, err);
}

bool perfdata_check_unchanged(const struct perfdata *file, struct error *err)
{
	return input_check_unchanged(&file->meta, err) &&
	       input_check_unchanged(&file->records, err);
}

void perfdata_fini(struct perfdata *file)
{
	input_fini(&file->meta);
	input_fini(&file->records);
	events_fini(&file->events);
	features_fini(&file->features);
	*file = (struct perfdata){ 0 };
}
