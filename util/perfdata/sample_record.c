// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/sample_record.h"

/* Newer than the oldest kernel headers that we build with. */
enum {
	BRANCH_COUNTERS = 1 << 19,
	REGS_ABI_SIMD = 4,
};

enum {
	BRANCH_ENTRY_SIZE = 24,
	TRAILER_FIELDS = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
			 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
};

static void take_word(struct cursor *in, bool present, uint64_t *field)
{
	if (present)
		*field = cursor_u64(in);
}

static void take_pair(struct cursor *in, bool present, int32_t *first, int32_t *second)
{
	*first = present ? (int32_t)cursor_u32(in) : -1;
	*second = present ? (int32_t)cursor_u32(in) : -1;
}

/* With the count of a group, so that the bytes can be copied as they are. */
static struct cursor take_read_values(struct cursor *in, uint64_t format)
{
	struct cursor start = *in;
	uint64_t times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	int words = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
	uint64_t members = format & PERF_FORMAT_GROUP ? cursor_u64(in) : 1;

	cursor_take(in, __builtin_popcountll(format & times), 8);
	cursor_take(in, members, 8 * words);
	return cursor_take(&start, start.left - in->left, 1);
}

static struct cursor take_branches(struct cursor *in, uint64_t branch_type)
{
	uint64_t count = cursor_u64(in);

	if (branch_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		cursor_u64(in);
	struct cursor entries = cursor_take(in, count, BRANCH_ENTRY_SIZE);

	if (branch_type & BRANCH_COUNTERS)
		cursor_take(in, count, 8);
	return entries;
}

static struct cursor take_registers(struct cursor *in, uint64_t mask, uint64_t *abi)
{
	uint64_t flags = cursor_u64(in);
	struct cursor values = cursor_take(in, flags ? __builtin_popcountll(mask) : 0, 8);

	if (flags & REGS_ABI_SIMD) {
		uint64_t vectors = cursor_u16(in), vector_words = cursor_u16(in);
		uint64_t predicates = cursor_u16(in), predicate_words = cursor_u16(in);

		cursor_take(in, vectors * vector_words + predicates * predicate_words, 8);
	}
	*abi = flags & ~(uint64_t)REGS_ABI_SIMD;
	return values;
}

static struct cursor take_stack(struct cursor *in)
{
	struct cursor stack = cursor_take(in, cursor_u64(in), 1);
	uint64_t filled = stack.left ? cursor_u64(in) : 0;

	stack.left = MIN(stack.left, filled);
	return stack;
}

static void take_weight(struct cursor *in, uint64_t fields, struct sample_record *sample)
{
	take_word(in, fields & PERF_SAMPLE_WEIGHT_TYPE, &sample->weight);
	if (fields & PERF_SAMPLE_WEIGHT)
		return;
	sample->weight2 = sample->weight >> 32;
	sample->weight3 = sample->weight >> 48;
	sample->weight &= UINT32_MAX;
}

static void take_head(struct cursor *in, uint64_t fields, struct sample_record *sample)
{
	int32_t reserved;

	take_word(in, fields & PERF_SAMPLE_IDENTIFIER, &sample->id);
	take_word(in, fields & PERF_SAMPLE_IP, &sample->ip);
	take_pair(in, fields & PERF_SAMPLE_TID, &sample->pid, &sample->tid);
	take_word(in, fields & PERF_SAMPLE_TIME, &sample->time_ns);
	take_word(in, fields & PERF_SAMPLE_ADDR, &sample->addr);
	take_word(in, fields & PERF_SAMPLE_ID, &sample->id);
	take_word(in, fields & PERF_SAMPLE_STREAM_ID, &sample->stream_id);
	take_pair(in, fields & PERF_SAMPLE_CPU, &sample->cpu, &reserved);
	take_word(in, fields & PERF_SAMPLE_PERIOD, &sample->period);
}

static void take_lists(struct cursor *in, const struct perf_event_attr *attr,
		       struct sample_record *sample)
{
	uint64_t fields = attr->sample_type;

	if (fields & PERF_SAMPLE_READ)
		sample->read_values = take_read_values(in, attr->read_format);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		sample->callchain = cursor_take(in, cursor_u64(in), 8);
	if (fields & PERF_SAMPLE_RAW)
		sample->raw = cursor_take(in, cursor_u32(in), 1);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		sample->branches = take_branches(in, attr->branch_sample_type);
	if (fields & PERF_SAMPLE_REGS_USER)
		sample->user_regs =
			take_registers(in, attr->sample_regs_user, &sample->user_regs_abi);
	if (fields & PERF_SAMPLE_STACK_USER)
		sample->user_stack = take_stack(in);
}

static void take_tail(struct cursor *in, const struct perf_event_attr *attr,
		      struct sample_record *sample)
{
	uint64_t fields = attr->sample_type;

	take_weight(in, fields, sample);
	take_word(in, fields & PERF_SAMPLE_DATA_SRC, &sample->data_src);
	take_word(in, fields & PERF_SAMPLE_TRANSACTION, &sample->transaction);
	if (fields & PERF_SAMPLE_REGS_INTR)
		sample->intr_regs =
			take_registers(in, attr->sample_regs_intr, &sample->intr_regs_abi);
	take_word(in, fields & PERF_SAMPLE_PHYS_ADDR, &sample->phys_addr);
	take_word(in, fields & PERF_SAMPLE_CGROUP, &sample->cgroup);
	take_word(in, fields & PERF_SAMPLE_DATA_PAGE_SIZE, &sample->data_page_size);
	take_word(in, fields & PERF_SAMPLE_CODE_PAGE_SIZE, &sample->code_page_size);
	if (fields & PERF_SAMPLE_AUX)
		sample->aux = cursor_take(in, cursor_u64(in), 1);
}

bool sample_record_parse(struct sample_record *sample, const struct perf_event_attr *attr,
			 const struct record *record)
{
	struct cursor in = record->body;

	*sample = (struct sample_record){ .period = attr->sample_period };
	take_head(&in, attr->sample_type, sample);
	take_lists(&in, attr, sample);
	take_tail(&in, attr, sample);
	return !in.overran;
}

/*
 * Whether the terminator of a task's or file's name is the record's last byte. hiperf describes the
 * tasks that already run like that: with no padding and no trailer, whatever the attr says.
 */
static bool ends_with_name(const struct record *record)
{
	static const uint8_t name_offsets[] = {
		[PERF_RECORD_COMM] = 8, [PERF_RECORD_MMAP] = 32, [PERF_RECORD_MMAP2] = 64
	};
	struct cursor in = record->body;

	if (record->type >= COUNT_OF(name_offsets) || !name_offsets[record->type])
		return false;
	cursor_bytes(&in, name_offsets[record->type]);
	return in.left && strnlen((const char *)in.next, in.left) == in.left - 1;
}

bool record_take_trailer(struct record *record, const struct perf_event_attr *attr,
			 struct record_trailer *trailer)
{
	bool has_trailer = attr->sample_id_all && record->type < RECORD_FIRST_USER_TYPE &&
			   !ends_with_name(record);
	uint64_t fields = has_trailer ? attr->sample_type & TRAILER_FIELDS : 0, stream_id;
	struct cursor in = record->body;
	size_t size = 8 * (size_t)__builtin_popcountll(fields);
	int32_t reserved;

	*trailer = (struct record_trailer){ .pid = -1, .tid = -1, .cpu = -1 };
	if (size > in.left)
		return false;
	record->body = cursor_take(&in, in.left - size, 1);
	take_pair(&in, fields & PERF_SAMPLE_TID, &trailer->pid, &trailer->tid);
	take_word(&in, fields & PERF_SAMPLE_TIME, &trailer->time_ns);
	take_word(&in, fields & PERF_SAMPLE_ID, &trailer->id);
	take_word(&in, fields & PERF_SAMPLE_STREAM_ID, &stream_id);
	take_pair(&in, fields & PERF_SAMPLE_CPU, &trailer->cpu, &reserved);
	take_word(&in, fields & PERF_SAMPLE_IDENTIFIER, &trailer->id);
	return true;
}
