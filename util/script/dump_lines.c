// SPDX-License-Identifier: GPL-2.0-only
#include "util/script/dump_lines.h"

#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/script/branch_entry.h"
#include "util/script/register_names.h"

enum {
	LONG_ROW_BYTES = 24 /* keeps a BTS record on one line */
};

static void end_line(struct dump_lines *lines)
{
	lines->failed = lines->failed || !lines->sink->take(lines->sink->context,
							    buffer_text(&lines->text), lines->err);
	lines->text.size = 0;
}

void dump_lines_add(struct dump_lines *lines, const char *format, ...)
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

void dump_lines_add_bytes(struct dump_lines *lines, uint64_t offset, struct cursor bytes,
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

void dump_lines_add_sample(struct dump_lines *lines, const char *arch, const struct event *event,
			   uint16_t misc, const struct sample_record *sample)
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
