// SPDX-License-Identifier: GPL-2.0-only
#include "util/script/dump.h"

#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/perfdata/read/record_walk.h"
#include "util/sample/record_queue.h"
#include "util/script/dump_lines.h"
#include "util/script/record_text.h"

enum {
	WINDOW_BYTES = 64 * 1024
};

struct dump {
	const struct perfdata *file;
	const struct aux_dumper *const *dumpers;
	const struct aux_dumper *dumper; /* NULL until an AUXTRACE_INFO record names one */
	struct dump_lines lines;
	struct buffer window, packet_text;
};

static void dump_fini(struct dump *dump)
{
	buffer_fini(&dump->lines.text);
	buffer_fini(&dump->window);
	buffer_fini(&dump->packet_text);
}

static size_t describe_bytes(void *state UNUSED, struct cursor in, uint64_t offset UNUSED,
			     struct buffer *text UNUSED)
{
	return MIN(in.left, DUMP_ROW_BYTES);
}

static void choose_dumper(struct dump *dump, struct cursor info)
{
	uint32_t kind = cursor_u32(&info);

	for (const struct aux_dumper *const *dumper = dump->dumpers; *dumper; dumper++)
		if ((*dumper)->kind == kind)
			dump->dumper = *dumper;
}

static void dump_packets(struct dump *dump, const struct aux_dumper *dumper, struct span payload,
			 uint64_t stream_offset)
{
	SCOPED_FREE void *state = xcalloc(1, dumper->state_size + 1);
	struct dump_lines *lines = &dump->lines;
	struct cursor in = { 0 };

	for (uint64_t at = 0, size; at < payload.size && !lines->failed; at += size) {
		if (in.left < MIN(AUX_DUMPER_LOOKAHEAD, payload.size - at)) {
			struct span next = { payload.offset + at,
					     MIN(payload.size - at, WINDOW_BYTES) };

			lines->failed = !input_read_span(&dump->file->records, next, &dump->window,
							 lines->err);
			if (lines->failed)
				return;
			in = cursor_of_little_endian(dump->window.bytes, dump->window.size);
		}
		dump->packet_text.size = 0;
		size = dumper->describe(state, in, stream_offset + at, &dump->packet_text);
		dump_lines_add_bytes(lines, at, cursor_take(&in, size, 1),
				     buffer_text(&dump->packet_text));
	}
}

static void dump_payload(struct dump *dump, struct cursor body, struct span payload)
{
	static const struct aux_dumper plain = { .title = "AUX", .describe = describe_bytes };
	const struct aux_dumper *dumper = dump->dumper ? dump->dumper : &plain;

	cursor_u64(&body);
	dump_lines_add(&dump->lines, ".");
	dump_lines_add(&dump->lines, ". ... %s data: size %" PRIu64 " bytes", dumper->title,
		       payload.size);
	dump_packets(dump, dumper, payload, cursor_u64(&body));
}

static void dump_raw(struct dump *dump, uint64_t offset, const struct record *record)
{
	dump_lines_add(&dump->lines, "%s", "");
	dump_lines_add(&dump->lines, "%#" PRIx64 " [%#x]: event: %" PRIu32, offset, record->size,
		       record->type);
	dump_lines_add(&dump->lines, ".");
	dump_lines_add(&dump->lines, ". ... raw event: size %u bytes", record->size);
	dump_lines_add_bytes(&dump->lines, 0, cursor_of(record_bytes(record), record->size, false),
			     NULL);
	dump_lines_add(&dump->lines, "%s", "");
}

static void begin_summary(struct dump *dump, const struct event *event,
			  const struct record_trailer *who, uint64_t offset,
			  const struct record *record)
{
	uint64_t fields =
		event && (event->attr.sample_id_all || record->type == PERF_RECORD_SAMPLE) ?
			event->attr.sample_type :
			0;
	struct buffer *text = &dump->lines.text;

	if (fields & PERF_SAMPLE_CPU)
		buffer_printf(text, "%d ", who->cpu);
	if (fields & PERF_SAMPLE_TIME)
		buffer_printf(text, "%" PRIu64 " ", who->time_ns);
	buffer_printf(text, "%#" PRIx64 " [%#x]: ", offset, record->size);
	record_text_add(text, record);
}

static void dump_sample(struct dump *dump, uint64_t offset, const struct record *record)
{
	const struct event *event = events_find_record(&dump->file->events, record);
	struct sample_record sample;

	if (!event || !sample_record_parse(&sample, &event->attr, record)) {
		begin_summary(dump, NULL, NULL, offset, record);
		dump_lines_add(&dump->lines, event ? " (cut short)" : " (of no known event)");
		return;
	}
	begin_summary(dump, event,
		      &(struct record_trailer){ .time_ns = sample.time_ns, .cpu = sample.cpu },
		      offset, record);
	dump_lines_add_sample(&dump->lines, dump->file->features.arch, event, record->misc,
			      &sample);
}

static void dump_record(struct dump *dump, const struct record_walk *walk, struct record record)
{
	struct record_trailer who;

	dump_raw(dump, walk->offset, &record);
	if (record.type == PERF_RECORD_SAMPLE) {
		dump_sample(dump, walk->offset, &record);
		return;
	}
	begin_summary(dump, record_split(&dump->file->events, &record, &who), &who, walk->offset,
		      &record);
	dump_lines_add(&dump->lines, "%s", "");
	if (record.type == RECORD_AUXTRACE_INFO)
		choose_dumper(dump, record.body);
	if (record.type == RECORD_AUXTRACE)
		dump_payload(dump, record.body, walk->payload);
}

bool dump_run(const struct perfdata *file, const struct aux_dumper *const *dumpers,
	      const struct line_sink *sink, struct notes *notes, struct error *err)
{
	SCOPED(record_walk) walk = record_walk_of(&file->records, file->data, file->swapped);
	SCOPED(dump) dump = { file, dumpers, .lines = { sink, err } };
	struct record record;

	while (!dump.lines.failed && record_walk_next(&walk, &record))
		dump_record(&dump, &walk, record);
	if (dump.lines.failed || !record_walk_check(&walk, err))
		return false;
	if (walk.rest.size)
		notes_warn(notes,
			   "%s is damaged or cut short: the %" PRIu64 " bytes from %#" PRIx64
			   " on do not start with a whole record.",
			   file->name, walk.rest.size, walk.rest.offset);
	return perfdata_check_unchanged(file, err);
}
