// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/write/encode.h"

#include <assert.h>

enum {
	STRING_UNIT = 64,
	BRANCH_ENTRY_SIZE = 24,
};

/* Inline, as a call for each field took a third of the time of encoding a sample. */
static inline void add_if(struct buffer *out, uint64_t selected, uint64_t value)
{
	if (!selected)
		return;
	if (UNLIKELY(out->capacity - out->size <= sizeof(value))) {
		buffer_add_u64(out, value);
		return;
	}
	memcpy(out->bytes + out->size, &value, sizeof(value));
	out->size += sizeof(value);
}

static inline uint64_t pair(uint32_t first, uint32_t second)
{
	return load_u64((const uint8_t *)(const uint32_t[]){ first, second });
}

static void add_words(struct buffer *out, struct cursor words)
{
	while (words.left >= sizeof(uint64_t))
		buffer_add_u64(out, cursor_u64(&words));
}

static void add_padded(struct buffer *out, struct cursor bytes, size_t size)
{
	buffer_add(out, bytes.next, bytes.left);
	if (size > bytes.left)
		buffer_add_zeros(out, size - bytes.left);
}

static void add_trailer(struct buffer *out, uint64_t fields, const struct record_trailer *trailer)
{
	add_if(out, fields & PERF_SAMPLE_TID, pair(trailer->pid, trailer->tid));
	add_if(out, fields & PERF_SAMPLE_TIME, trailer->time_ns);
	add_if(out, fields & PERF_SAMPLE_ID, trailer->id);
	add_if(out, fields & PERF_SAMPLE_STREAM_ID, trailer->id);
	add_if(out, fields & PERF_SAMPLE_CPU, pair(trailer->cpu, 0));
	add_if(out, fields & PERF_SAMPLE_IDENTIFIER, trailer->id);
}

static void add_leading_fields(struct buffer *out, uint64_t fields,
			       const struct sample_record *sample)
{
	add_if(out, fields & PERF_SAMPLE_IDENTIFIER, sample->id);
	add_if(out, fields & PERF_SAMPLE_IP, sample->ip);
	add_if(out, fields & PERF_SAMPLE_TID, pair(sample->pid, sample->tid));
	add_if(out, fields & PERF_SAMPLE_TIME, sample->time_ns);
	add_if(out, fields & PERF_SAMPLE_ADDR, sample->addr);
	add_if(out, fields & PERF_SAMPLE_ID, sample->id);
	add_if(out, fields & PERF_SAMPLE_STREAM_ID, sample->stream_id);
	add_if(out, fields & PERF_SAMPLE_CPU, pair(sample->cpu, 0));
	add_if(out, fields & PERF_SAMPLE_PERIOD, sample->period);
}

/* The size and the data together fill whole words. */
static void add_raw(struct buffer *out, struct cursor raw)
{
	size_t size = ROUND_UP(raw.left + sizeof(uint32_t), 8) - sizeof(uint32_t);

	buffer_add_u32(out, size);
	add_padded(out, raw, size);
}

static void add_branches(struct buffer *out, const struct perf_event_attr *attr,
			 struct cursor branches)
{
	buffer_add_u64(out, branches.left / BRANCH_ENTRY_SIZE);
	add_if(out, attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX, UINT64_MAX);
	add_words(out, branches);
}

static void add_registers(struct buffer *out, uint64_t abi, struct cursor values)
{
	buffer_add_u64(out, abi);
	if (abi)
		add_words(out, values);
}

static void add_sized(struct buffer *out, struct cursor bytes)
{
	buffer_add_u64(out, ROUND_UP(bytes.left, 8));
	add_padded(out, bytes, ROUND_UP(bytes.left, 8));
}

static void add_variable_fields(struct buffer *out, const struct perf_event_attr *attr,
				const struct sample_record *sample)
{
	uint64_t fields = attr->sample_type;

	if (fields & PERF_SAMPLE_READ)
		add_words(out, sample->read_values);
	if (fields & PERF_SAMPLE_CALLCHAIN) {
		buffer_add_u64(out, sample->callchain.left / sizeof(uint64_t));
		add_words(out, sample->callchain);
	}
	if (fields & PERF_SAMPLE_RAW)
		add_raw(out, sample->raw);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		add_branches(out, attr, sample->branches);
	if (fields & PERF_SAMPLE_REGS_USER)
		add_registers(out, sample->user_regs_abi, sample->user_regs);
	if (fields & PERF_SAMPLE_STACK_USER) {
		add_sized(out, sample->user_stack);
		add_if(out, sample->user_stack.left, sample->user_stack.left);
	}
}

static uint64_t weight_word(uint64_t fields, const struct sample_record *sample)
{
	if (!(fields & PERF_SAMPLE_WEIGHT_STRUCT))
		return sample->weight;
	return (uint32_t)sample->weight | (uint64_t)sample->weight2 << 32 |
	       (uint64_t)sample->weight3 << 48;
}

static void add_closing_fields(struct buffer *out, uint64_t fields,
			       const struct sample_record *sample)
{
	add_if(out, fields & PERF_SAMPLE_WEIGHT_TYPE, weight_word(fields, sample));
	add_if(out, fields & PERF_SAMPLE_DATA_SRC, sample->data_src);
	add_if(out, fields & PERF_SAMPLE_TRANSACTION, sample->transaction);
	if (fields & PERF_SAMPLE_REGS_INTR)
		add_registers(out, sample->intr_regs_abi, sample->intr_regs);
	add_if(out, fields & PERF_SAMPLE_PHYS_ADDR, sample->phys_addr);
	add_if(out, fields & PERF_SAMPLE_CGROUP, sample->cgroup);
	add_if(out, fields & PERF_SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
	add_if(out, fields & PERF_SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
	if (fields & PERF_SAMPLE_AUX)
		add_sized(out, sample->aux);
}

size_t encode_begin(struct buffer *out, uint32_t type, uint16_t misc)
{
	struct perf_event_header header = { .type = type, .misc = misc };

	buffer_add(out, &header, sizeof(header));
	return out->size - sizeof(header);
}

void encode_end(struct buffer *out, size_t begin, const struct perf_event_attr *attr,
		const struct record_trailer *trailer)
{
	size_t length = out->size - begin;

	if (length % 8)
		buffer_add_zeros(out, 8 - length % 8);
	if (attr && attr->sample_id_all)
		add_trailer(out, attr->sample_type, trailer);
	assert(out->size - begin <= RECORD_MAX_SIZE);
	uint16_t size = out->size - begin;

	memcpy(out->bytes + begin + offsetof(struct perf_event_header, size), &size, sizeof(size));
}

void encode_sample(struct buffer *out, const struct perf_event_attr *attr, uint16_t misc,
		   const struct sample_record *sample)
{
	size_t begin = encode_begin(out, PERF_RECORD_SAMPLE, misc);

	add_leading_fields(out, attr->sample_type, sample);
	add_variable_fields(out, attr, sample);
	add_closing_fields(out, attr->sample_type, sample);
	encode_end(out, begin, NULL, NULL);
}

void encode_string(struct buffer *out, const char *text)
{
	size_t length = strlen(text), size = ROUND_UP(length + 1, STRING_UNIT);

	buffer_add_u32(out, size);
	add_padded(out, cursor_of(text, length, false), size);
}
