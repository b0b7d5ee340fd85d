// SPDX-License-Identifier: GPL-2.0-only
#include "util/script/dump.h"

#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/perfdata/read/record_walk.h"
#include "util/perfdata/sample_record.h"
#include "util/sample/record_queue.h"
#include "util/script/branch_entry.h"
#include "util/script/record_text.h"
#include "util/script/register_names.h"

enum {
	DUMP_ROW_BYTES = 16,
	LONG_ROW_BYTES = 24, /* keeps a BTS record on one line */
	WINDOW_BYTES = 64 * 1024,
};

/* After a failure, which is kept in @err, nothing more is written. */
struct dump_lines {
	const struct line_sink *sink;
	struct error *err;
	bool failed;
	struct buffer text; /* the start of the next line, which callers may append to */
};

static void end_line(struct dump_lines *lines)
{
	lines->failed = lines->failed || !lines->sink->take(lines->sink->context,
							    buffer_text(&lines->text), lines->err);
	lines->text.size = 0;
}

/* Appends to the line and ends it. */
PRINTF_LIKE(2, 3) static void dump_lines_add(struct dump_lines *lines, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	SCOPED_FREE char *text = xvasprintf(format, args);

	va_end(args);
	buffer_add_text(&lines->text, text);
	end_line(lines);
}

static void add_hex_row(struct buffer *text, struct cursor row)
{
	static const char digits[] = "0123456789abcdef";
	size_t width = 3 * MAX(row.left, DUMP_ROW_BYTES) + 1;
	uint8_t *out = memset(buffer_extend(text, width), ' ', width);

	for (size_t i = 0; i < row.left; i++) {
		out[3 * i + 1] = digits[row.next[i] >> 4];
		out[3 * i + 2] = digits[row.next[i] & 0xf];
	}
}

static void add_characters(struct buffer *text, struct cursor row)
{
	uint8_t *out = buffer_extend(text, 1 + row.left);

	*out++ = ' ';
	for (size_t i = 0; i < row.left; i++)
		out[i] = row.next[i] >= ' ' && row.next[i] <= '~' ? row.next[i] : '.';
}

/* @bytes in hexadecimal, then @label; with NULL, each row's bytes as characters. */
static void dump_lines_add_bytes(struct dump_lines *lines, uint64_t offset, struct cursor bytes,
				 const char *label)
{
	size_t row_bytes = label && bytes.left <= LONG_ROW_BYTES ? LONG_ROW_BYTES : DUMP_ROW_BYTES;

	for (; bytes.left; offset += row_bytes) {
		struct cursor row = cursor_take(&bytes, MIN(bytes.left, row_bytes), 1);

		buffer_printf(&lines->text, ".  %0*" PRIx64 ": ", label ? 8 : 4, offset);
		add_hex_row(&lines->text, row);
		if (!label)
			add_characters(&lines->text, row);
		else if (!bytes.left)
			buffer_add_text(&lines->text, label);
		end_line(lines);
	}
}

static void add_chain(struct dump_lines *lines, struct cursor chain)
{
	dump_lines_add(lines, "... FP chain: nr:%zu", chain.left / sizeof(uint64_t));
	for (unsigned i = 0; chain.left; i++)
		dump_lines_add(lines, "..... %2u: %016" PRIx64, i, cursor_u64(&chain));
}

static void add_branches(struct dump_lines *lines, struct cursor entries)
{
	dump_lines_add(lines, "... branch stack: nr:%zu", entries.left / (3 * sizeof(uint64_t)));
	for (unsigned i = 0; entries.left; i++) {
		struct row_branch branch = branch_entry_read(&entries);

		dump_lines_add(
			lines, "..... %2u: %016" PRIx64 " -> %016" PRIx64 " %u cycles %s%s%s%s %s",
			i, branch.from.addr, branch.to.addr, branch.cycles,
			branch.mispredicted ? "M" : " ", branch.predicted ? "P" : " ",
			branch.aborted ? "A" : " ", branch.in_transaction ? "T" : " ", branch.kind);
	}
}

static void add_registers(struct dump_lines *lines, const char *title, const char *arch,
			  uint64_t mask, struct cursor values)
{
	struct row_register named[REGISTERS_MAX];
	size_t count = registers_name(named, arch, mask, values);

	if (count)
		dump_lines_add(lines, "... %s regs: mask %#" PRIx64, title, mask);
	for (size_t i = 0; i < count; i++)
		dump_lines_add(lines, ".... %-5s 0x%016" PRIx64, named[i].name, named[i].value);
}

static void add_numbers(struct dump_lines *lines, uint64_t fields,
			const struct sample_record *sample)
{
	const struct {
		uint64_t field;
		const char *format;
		uint64_t value;
	} numbers[] = {
		{ PERF_SAMPLE_RAW, "... raw size: %" PRIu64, sample->raw.left },
		{ PERF_SAMPLE_STACK_USER, "... ustack: size %" PRIu64, sample->user_stack.left },
		{ PERF_SAMPLE_WEIGHT, "... weight: %" PRIu64, sample->weight },
		{ PERF_SAMPLE_DATA_SRC, " . data_src: 0x%" PRIx64, sample->data_src },
		{ PERF_SAMPLE_PHYS_ADDR, " .. phys_addr: 0x%" PRIx64, sample->phys_addr },
		{ PERF_SAMPLE_DATA_PAGE_SIZE, " .. data page size: %" PRIu64,
		  sample->data_page_size },
		{ PERF_SAMPLE_CODE_PAGE_SIZE, " .. code page size: %" PRIu64,
		  sample->code_page_size },
		{ PERF_SAMPLE_TRANSACTION, "... transaction: %" PRIx64, sample->transaction },
		{ PERF_SAMPLE_CGROUP, "... cgroup: %" PRIu64, sample->cgroup },
	};

	if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
		dump_lines_add(lines, "... weight: %" PRIu64 ",0x%x,0x%x", sample->weight,
			       sample->weight2, sample->weight3);
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		if (fields & numbers[i].field)
			dump_lines_add(lines, numbers[i].format, numbers[i].value);
}

/* Ends the line with a sample's main fields, and adds lines for the others. */
static void dump_lines_add_sample(struct dump_lines *lines, const char *arch,
				  const struct event *event, uint16_t misc,
				  const struct sample_record *sample)
{
	const struct perf_event_attr *attr = &event->attr;

	dump_lines_add(lines, "(IP, 0x%x): %d/%d: %#" PRIx64 " period: %" PRIu64 " addr: %#" PRIx64,
		       misc, sample->pid, sample->tid, sample->ip, sample->period, sample->addr);
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		add_chain(lines, sample->callchain);
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		add_branches(lines, sample->branches);
	add_registers(lines, "user", arch, attr->sample_regs_user, sample->user_regs);
	add_registers(lines, "intr", arch, attr->sample_regs_intr, sample->intr_regs);
	add_numbers(lines, attr->sample_type, sample);
	dump_lines_add(lines, " ... event: %s", event->name);
}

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
