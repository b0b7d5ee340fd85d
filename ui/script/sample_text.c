// SPDX-License-Identifier: GPL-2.0-only
#include "ui/script/sample_text.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>

#include "ui/format/put.h"
#include "util/base/clock.h"

enum {
	ADDRESS_WIDTH = 16,
	NUMBER_WIDTH = 16,
	DSO_FIELDS = ROW_DSO | ROW_DSO_OFFSET,
};

static void add_named_offset(struct buffer *out, const char *name, bool with_offset,
			     uint64_t offset)
{
	if (!name) {
		PUT(out, "[unknown]");
		return;
	}
	put_name(out, name, 0);
	if (with_offset) {
		PUT(out, "+0x");
		put_hex(out, offset, 0);
	}
}

static void add_dso(struct buffer *out, const struct row_place *place, uint32_t fields)
{
	PUT(out, "(");
	add_named_offset(out, place->dso, fields & ROW_DSO_OFFSET, place->dso_offset);
	PUT(out, ")");
}

static void add_names(struct buffer *out, const struct row_place *place, uint32_t fields)
{
	if (fields & ROW_SYMBOL) {
		PUT(out, " ");
		add_named_offset(out, place->symbol, fields & ROW_SYMBOL_OFFSET,
				 place->symbol_offset);
	}
	if (fields & DSO_FIELDS && !place->inlined) {
		PUT(out, " ");
		add_dso(out, place, fields);
	}
}

/* "          401136 main+0x10 (/usr/bin/app)" */
static void add_place(struct sample_text *text, struct buffer *out, const struct row_place *place,
		      uint32_t fields)
{
	const struct text_key key = { { place->addr, (uintptr_t)place->dso,
					(uintptr_t)place->symbol, place->symbol_offset,
					place->dso_offset, fields } };
	size_t start = out->size;

	if (fields && text_cache_recall(&text->places, &key, out))
		return;
	put_hex(out, place->addr, ADDRESS_WIDTH);
	add_names(out, place, fields);
	if (fields)
		text_cache_keep(&text->places, &key, out, start);
}

static void add_place_srcline(struct buffer *out, const struct row_place *place)
{
	if (!place->srcline)
		return;
	PUT(out, "\n  ");
	put_name(out, place->srcline, 0);
}

/* Ends the current line, then adds one for each frame. */
static void add_chain(struct buffer *out, const struct sample_row *row)
{
	PUT(out, "\n");
	for (size_t i = 0; i < row->chain_length; i++) {
		const struct row_place *frame = &row->chain[i];

		PUT(out, "\t");
		put_hex(out, frame->dso_offset, ADDRESS_WIDTH);
		add_names(out, frame, row->fields);
		add_place_srcline(out, frame);
		if (frame->inlined)
			PUT(out, " (inlined)");
		PUT(out, "\n");
	}
}

/* Of the three forms, the first that the fields ask for. */
static void add_branch_end(struct buffer *out, const struct row_place *place, uint32_t fields)
{
	if (fields & ROW_BRANCHES || !(fields & ROW_BRANCH_SYMBOLS)) {
		PUT(out, "0x");
		put_hex(out, fields & ROW_BRANCHES ? place->addr : place->dso_offset, 0);
	} else {
		add_named_offset(out, place->symbol, true, place->symbol_offset);
	}
	if (fields & DSO_FIELDS)
		add_dso(out, place, fields);
	PUT(out, "/");
}

static char prediction(const struct row_branch *branch)
{
	if (branch->predicted)
		return 'P';
	return branch->mispredicted ? 'M' : '-';
}

static void add_branch_stack(struct buffer *out, const struct sample_row *row)
{
	for (size_t i = 0; i < row->branch_count; i++) {
		const struct row_branch *branch = &row->branches[i];

		PUT(out, " ");
		add_branch_end(out, &branch->from, row->fields);
		add_branch_end(out, &branch->to, row->fields);
		buffer_printf(out, "%c/%c/%c/%u/%s ", prediction(branch),
			      branch->in_transaction ? 'X' : '-', branch->aborted ? 'A' : '-',
			      branch->cycles, branch->kind);
	}
}

static void add_comm(struct buffer *out, const struct sample_row *row)
{
	size_t width = row->has_chain ? 0 : 16;
	char unnamed[16];

	if (!row->comm)
		snprintf(unnamed, sizeof(unnamed), ":%d", row->tid);
	put_name(out, row->comm ? row->comm : unnamed, width);
	PUT(out, " ");
}

static void add_id(struct buffer *out, int32_t id, size_t width, char padding)
{
	if (id >= 0)
		put_padded(out, id, width, padding);
	else
		buffer_printf(out, padding == '0' ? "%0*d" : "%*d", (int)width, id);
}

static void add_task(struct buffer *out, const struct sample_row *row)
{
	add_id(out, row->fields & ROW_PID ? row->pid : row->tid, 5, ' ');
	if (row->fields & ROW_PID && row->fields & ROW_TID) {
		PUT(out, "/");
		size_t start = out->size;

		add_id(out, row->tid, 0, ' ');
		put_spaces(out, out->size - start, 5);
	}
	PUT(out, " ");
}

static void add_cpu_mode(struct buffer *out, uint16_t mode)
{
	static const char letters[] = {
		[PERF_RECORD_MISC_KERNEL] = 'K',     [PERF_RECORD_MISC_USER] = 'U',
		[PERF_RECORD_MISC_HYPERVISOR] = 'H', [PERF_RECORD_MISC_GUEST_KERNEL] = 'G',
		[PERF_RECORD_MISC_GUEST_USER] = 'g',
	};

	buffer_add_u8(out, mode < sizeof(letters) && letters[mode] ? letters[mode] : ' ');
	put_spaces(out, 1, 6);
}

static inline uint8_t *write_three_digits(uint8_t *to, uint32_t value)
{
	to[0] = '0' + value / 100;
	to[1] = '0' + value / 10 % 10;
	to[2] = '0' + value % 10;
	return to + 3;
}

/* Neighbouring lines mostly have the same. */
static void add_milliseconds(struct sample_text *text, struct buffer *out, uint64_t milliseconds)
{
	size_t start = out->size;

	if (LIKELY(text->recent_time.size && text->recent_time.milliseconds == milliseconds)) {
		memcpy(put_room(out, 0), text->recent_time.text, sizeof(text->recent_time.text));
		out->size = start + text->recent_time.size;
		return;
	}
	put_decimal(out, milliseconds / 1000, 5);
	PUT(out, ".");
	put_padded(out, milliseconds % 1000, 3, '0');
	text->recent_time.milliseconds = milliseconds;
	text->recent_time.size = out->size - start;
	memcpy(text->recent_time.text, out->bytes + start, text->recent_time.size);
}

static void add_time(struct sample_text *text, struct buffer *out, uint64_t time_ns)
{
	if (text->origin != TIME_FROM_BOOT && !text->has_origin)
		text->origin_ns = time_ns;
	uint64_t shown = time_ns - MIN(text->origin_ns, time_ns), part = shown % NS_PER_MS;

	text->has_origin = time_ns; /* side-band from before the start has time 0 */
	if (text->origin == TIME_FROM_PREVIOUS)
		text->origin_ns = time_ns;
	add_milliseconds(text, out, shown / NS_PER_MS);
	uint8_t *end = write_three_digits(put_room(out, 0), part / 1000);

	if (text->nanoseconds)
		end = write_three_digits(end, part % 1000);
	*end++ = ':';
	*end++ = ' ';
	out->size = end - out->bytes;
}

static void add_who(struct sample_text *text, struct buffer *out, const struct sample_row *row)
{
	const struct text_key key = { { row->tid, row->cpu, row->pid, (uintptr_t)row->comm,
					row->fields, row->cpu_mode << 1 | row->has_chain } };
	size_t start = out->size;

	if (text_cache_recall(&text->tasks, &key, out))
		return;
	if (row->fields & ROW_COMM)
		add_comm(out, row);
	if (row->fields & (ROW_PID | ROW_TID))
		add_task(out, row);
	if (row->fields & ROW_CPU) {
		PUT(out, "[");
		add_id(out, row->cpu, 3, '0');
		PUT(out, "] ");
	}
	if (row->fields & ROW_MISC)
		add_cpu_mode(out, row->cpu_mode);
	text_cache_keep(&text->tasks, &key, out, start);
}

static void add_event(struct sample_text *text, struct buffer *out, const struct sample_row *row)
{
	const struct text_key key = { { (uintptr_t)row->event, row->period, row->fields,
					(uintptr_t)row->evidence } };
	size_t start = out->size;

	if (text_cache_recall(&text->events, &key, out))
		return;
	if (row->fields & ROW_PERIOD) {
		put_decimal(out, row->period, 10);
		PUT(out, " ");
	}
	if (row->fields & ROW_EVENT) {
		put_name(out, row->event, text->event_width);
		PUT(out, ": ");
	}
	if (row->evidence)
		buffer_printf(out, "(evidence: %s) ", row->evidence);
	text_cache_keep(&text->events, &key, out, start);
}

static void add_data_src(struct sample_text *text, struct buffer *out, const struct sample_row *row)
{
	size_t length = strlen(row->data_src_text);

	text->data_src_width = MAX(text->data_src_width, length);
	put_hex(out, row->data_src, NUMBER_WIDTH);
	PUT(out, " ");
	put_bytes(out, row->data_src_text, length);
	put_spaces(out, length, text->data_src_width);
}

static void add_access(struct sample_text *text, struct buffer *out, const struct sample_row *row)
{
	if (row->fields & ROW_ADDR)
		add_place(text, out, &row->data, row->data_is_named ? row->fields : 0);
	if (row->fields & ROW_DATA_SRC)
		add_data_src(text, out, row);
	if (row->fields & ROW_WEIGHT)
		put_decimal(out, row->weight, NUMBER_WIDTH);
	if (row->fields & ROW_WEIGHT2)
		put_decimal(out, row->weight2, NUMBER_WIDTH);
	if (row->fields & ROW_WEIGHT3)
		put_decimal(out, row->weight3, NUMBER_WIDTH);
}

static void add_code(struct sample_text *text, struct buffer *out, const struct sample_row *row)
{
	if (row->has_chain) {
		add_chain(out, row);
	} else if (row->fields & ROW_IP) {
		PUT(out, " ");
		add_place(text, out, &row->code, row->fields);
	}
}

static void add_srcline(struct buffer *out, const struct sample_row *row)
{
	if (row->fields & ROW_IP && !row->has_chain)
		add_place_srcline(out, &row->code);
}

static void add_registers(struct buffer *out, const struct row_registers *registers)
{
	if (registers->abi)
		buffer_printf(out, " ABI:%" PRIu64 " ", registers->abi);
	for (size_t i = 0; i < registers->count; i++)
		buffer_printf(out, "%5s:0x%" PRIx64 " ", registers->list[i].name,
			      registers->list[i].value);
}

static void add_page_size(struct buffer *out, uint64_t size)
{
	const char *unit = "BKMG";

	if (!size) {
		PUT(out, " N/A");
		return;
	}
	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	PUT(out, " ");
	put_decimal(out, size, 0);
	put_bytes(out, unit, 1);
}

static void add_extras(struct buffer *out, const struct sample_row *row)
{
	if (row->fields & ROW_INTR_REGS)
		add_registers(out, &row->intr_regs);
	if (row->fields & ROW_USER_REGS)
		add_registers(out, &row->user_regs);
	if (row->fields & ROW_ANY_BRANCHES)
		add_branch_stack(out, row);
	if (row->fields & ROW_PHYS_ADDR)
		put_hex(out, row->phys_addr, NUMBER_WIDTH);
	if (row->fields & ROW_DATA_PAGE_SIZE)
		add_page_size(out, row->data_page_size);
	if (row->fields & ROW_CODE_PAGE_SIZE)
		add_page_size(out, row->code_page_size);
}

static void add_branch(struct sample_text *text, struct buffer *out, const struct sample_row *row)
{
	add_code(text, out, row);
	if (row->fields & ROW_ADDR) {
		PUT(out, " => ");
		add_place(text, out, &row->data, row->fields);
	}
	add_srcline(out, row);
}

static void add_sample(struct sample_text *text, struct buffer *out, const struct sample_row *row)
{
	add_event(text, out, row);
	if (row->is_branch) {
		add_branch(text, out, row);
		return;
	}
	if (row->fields & ROW_TRACE && row->trace)
		put_name(out, row->trace, 0);
	add_access(text, out, row);
	add_code(text, out, row);
	add_srcline(out, row);
	add_extras(out, row);
}

void sample_text_add(struct sample_text *text, struct buffer *out, const struct sample_row *row)
{
	add_who(text, out, row);
	if (row->fields & ROW_TIME)
		add_time(text, out, row->time_ns);
	if (row->record)
		put_name(out, row->record, 0);
	else
		add_sample(text, out, row);
	PUT(out, "\n");
}

void sample_text_fini(struct sample_text *text)
{
	text_cache_fini(&text->tasks);
	text_cache_fini(&text->events);
	text_cache_fini(&text->places);
}
