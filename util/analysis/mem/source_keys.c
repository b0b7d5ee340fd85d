// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/source_keys.h"

#include <inttypes.h>

#include "util/sample/data_src_text.h"

static struct mem_label label_part(struct mem_names *names, const struct mem_sample *sample,
				   enum data_src_part part)
{
	names->scratch.size = 0;
	data_src_part_text(&names->scratch, sample->data_src, part);
	return mem_label_text(names, buffer_text(&names->scratch));
}

struct mem_label label_op(struct mem_names *names, const struct mem_sample *sample)
{
	return label_part(names, sample, DATA_SRC_OP);
}

struct mem_label label_level(struct mem_names *names, const struct mem_sample *sample)
{
	return label_part(names, sample, DATA_SRC_LEVEL);
}

struct mem_label label_snoop(struct mem_names *names, const struct mem_sample *sample)
{
	return label_part(names, sample, DATA_SRC_SNOOP);
}

struct mem_label label_tlb(struct mem_names *names, const struct mem_sample *sample)
{
	return label_part(names, sample, DATA_SRC_TLB);
}

struct mem_label label_locked(struct mem_names *names, const struct mem_sample *sample)
{
	return label_part(names, sample, DATA_SRC_LOCKED);
}

struct mem_label label_blocked(struct mem_names *names, const struct mem_sample *sample)
{
	return label_part(names, sample, DATA_SRC_BLOCKED);
}

struct mem_label label_transaction(struct mem_names *names, const struct mem_sample *sample)
{
	static const char *const bits[] = { "EL",    "TX",  "SYNC",	 "ASYNC",
					    "RETRY", "CON", "CAP-WRITE", "CAP-READ" };
	struct buffer *text = &names->scratch;
	struct sample_record fields;

	if (!recording_parse_sample(names->recording, sample, &fields) || !fields.transaction)
		return mem_label_unknown(names, "N/A");
	text->size = 0;
	for (size_t bit = 0; bit < COUNT_OF(bits); bit++)
		if (fields.transaction >> bit & 1)
			buffer_printf(text, "%s%s", text->size ? " " : "", bits[bit]);
	if (fields.transaction >> PERF_TXN_ABORT_SHIFT)
		buffer_printf(text, " :%" PRIx64, fields.transaction >> PERF_TXN_ABORT_SHIFT);
	return mem_label_text(names, buffer_text(text));
}

static struct mem_label label_page_size(struct mem_names *names, uint64_t size)
{
	static const char units[] = "BKMG";
	const char *unit = units;

	if (!size)
		return mem_label_unknown(names, "N/A");
	if (!names->perf_style)
		return (struct mem_label){ cell_count(size) };
	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	return mem_label_text(names, mem_names_printf(names, "%" PRIu64 "%c", size, *unit));
}

struct mem_label label_code_page_size(struct mem_names *names, const struct mem_sample *sample)
{
	struct sample_record fields;
	bool parsed = recording_parse_sample(names->recording, sample, &fields);

	return label_page_size(names, parsed ? fields.code_page_size : 0);
}

struct mem_label label_data_page_size(struct mem_names *names, const struct mem_sample *sample)
{
	return label_page_size(names, sample->page_shift ? UINT64_C(1) << sample->page_shift : 0);
}
