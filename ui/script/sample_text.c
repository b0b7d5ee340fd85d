// SPDX-License-Identifier: GPL-2.0-only
#include "ui/script/sample_text.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>

#include "ui/format/put.h"
#include "ui/script/place_text.h"
#include "util/base/clock.h"

enum {
	NUMBER_WIDTH = 16,
};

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

static void add_time(struct sample_text *text, struct buffer *out, uint64_t time_ns)
{
	if (text->origin != TIME_FROM_BOOT && !text->has_origin)
		text->origin_ns = time_ns;
	uint64_t shown = time_ns - MIN(text->origin_ns, time_ns), part = shown % NS_PER_SECOND;

	text->has_origin = time_ns; /* side-band from before the start has time 0 */
	if (text->origin == TIME_FROM_PREVIOUS)
		text->origin_ns = time_ns;
	put_decimal(out, shown / NS_PER_SECOND, 5);
	PUT(out, ".");
	put_padded(out, text->nanoseconds ? part : part / 1000, text->nanoseconds ? 9 : 6, '0');
	PUT(out, ": ");
}

static void add_start(struct sample_text *text, struct buffer *out, const struct sample_row *row)
{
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
	if (row->fields & ROW_TIME)
		add_time(text, out, row->time_ns);
}

static void add_event(const struct sample_text *text, struct buffer *out,
		      const struct sample_row *row)
{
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
		place_text_add(out, &row->data, row->data_is_named ? row->fields : 0);
	if (row->fields & ROW_DATA_SRC)
		add_data_src(text, out, row);
	if (row->fields & ROW_WEIGHT)
		put_decimal(out, row->weight, NUMBER_WIDTH);
	if (row->fields & ROW_WEIGHT2)
		put_decimal(out, row->weight2, NUMBER_WIDTH);
	if (row->fields & ROW_WEIGHT3)
		put_decimal(out, row->weight3, NUMBER_WIDTH);
}

static void add_code(struct buffer *out, const struct sample_row *row)
{
	if (row->has_chain) {
		place_text_add_chain(out, row);
	} else if (row->fields & ROW_IP) {
		PUT(out, " ");
		place_text_add(out, &row->code, row->fields);
	}
}

static void add_srcline(struct buffer *out, const struct sample_row *row)
{
	if (row->fields & ROW_IP && !row->has_chain)
		place_text_add_srcline(out, &row->code);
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
		place_text_add_branches(out, row);
	if (row->fields & ROW_PHYS_ADDR)
		put_hex(out, row->phys_addr, NUMBER_WIDTH);
	if (row->fields & ROW_DATA_PAGE_SIZE)
		add_page_size(out, row->data_page_size);
	if (row->fields & ROW_CODE_PAGE_SIZE)
		add_page_size(out, row->code_page_size);
}

static void add_branch(struct buffer *out, const struct sample_row *row)
{
	add_code(out, row);
	if (row->fields & ROW_ADDR) {
		PUT(out, " => ");
		place_text_add(out, &row->data, row->fields);
	}
	add_srcline(out, row);
}

static void add_sample(struct sample_text *text, struct buffer *out, const struct sample_row *row)
{
	add_event(text, out, row);
	if (row->is_branch) {
		add_branch(out, row);
		return;
	}
	if (row->fields & ROW_TRACE && row->trace)
		put_name(out, row->trace, 0);
	add_access(text, out, row);
	add_code(out, row);
	add_srcline(out, row);
	add_extras(out, row);
}

void sample_text_add(struct sample_text *text, struct buffer *out, const struct sample_row *row)
{
	add_start(text, out, row);
	if (row->record)
		put_name(out, row->record, 0);
	else
		add_sample(text, out, row);
	PUT(out, "\n");
}
