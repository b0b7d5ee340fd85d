// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/write/encode_side_band.h"

#include <sys/mman.h>

static size_t begin_with_task(struct buffer *out, uint32_t type, uint16_t misc,
			      const struct record_trailer *who)
{
	size_t begin = encode_begin(out, type, misc);

	buffer_add_u32(out, who->pid);
	buffer_add_u32(out, who->tid);
	return begin;
}

void encode_comm(struct buffer *out, const struct perf_event_attr *attr,
		 const struct record_trailer *who, uint16_t misc, const char *name)
{
	size_t begin = begin_with_task(out, PERF_RECORD_COMM, misc, who);

	buffer_add(out, name, strlen(name) + 1);
	encode_end(out, begin, attr, who);
}

void encode_task_change(struct buffer *out, const struct perf_event_attr *attr,
			const struct record_trailer *who, const struct task_change *change)
{
	size_t begin = encode_begin(out, change->type, change->misc);

	buffer_add_u32(out, who->pid);
	buffer_add_u32(out, change->parent_pid);
	buffer_add_u32(out, who->tid);
	buffer_add_u32(out, change->parent_tid);
	buffer_add_u64(out, who->time_ns);
	encode_end(out, begin, attr, who);
}

static void add_file_identity(struct buffer *out, const struct mapped_range *range)
{
	if (range->build_id.size) {
		buffer_add_u8(out, range->build_id.size);
		buffer_add_zeros(out, 3);
		buffer_add(out, range->build_id.bytes, BUILD_ID_MAX);
		return;
	}
	buffer_add_u32(out, range->major);
	buffer_add_u32(out, range->minor);
	buffer_add_u64(out, range->inode);
	buffer_add_u64(out, 0);
}

void encode_mmap2(struct buffer *out, const struct perf_event_attr *attr,
		  const struct record_trailer *who, const struct mapped_range *range)
{
	uint16_t misc = range->cpu_mode |
			(range->prot & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA) |
			(range->build_id.size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0);
	size_t begin = begin_with_task(out, PERF_RECORD_MMAP2, misc, who);

	buffer_add_u64(out, range->start);
	buffer_add_u64(out, range->size);
	buffer_add_u64(out, range->file_offset);
	add_file_identity(out, range);
	buffer_add_u32(out, range->prot);
	buffer_add_u32(out, range->flags);
	buffer_add(out, range->path, strlen(range->path) + 1);
	encode_end(out, begin, attr, who);
}

void encode_time_conv(struct buffer *out, const struct perf_event_mmap_page *page)
{
	size_t begin = encode_begin(out, RECORD_TIME_CONV, 0);

	buffer_add_u64(out, page->time_shift);
	buffer_add_u64(out, page->time_mult);
	buffer_add_u64(out, page->time_zero);
	buffer_add_u64(out, page->time_cycles);
	buffer_add_u64(out, page->time_mask);
	buffer_add_u8(out, page->cap_user_time_zero);
	buffer_add_u8(out, page->cap_user_time_short);
	encode_end(out, begin, NULL, NULL);
}

void encode_auxtrace_info(struct buffer *out, uint32_t kind, const uint64_t *words, size_t count)
{
	size_t begin = encode_begin(out, RECORD_AUXTRACE_INFO, 0);

	buffer_add_u32(out, kind);
	buffer_add_u32(out, 0);
	buffer_add(out, words, count * sizeof(*words));
	encode_end(out, begin, NULL, NULL);
}

void encode_finished_round(struct buffer *out)
{
	encode_end(out, encode_begin(out, RECORD_FINISHED_ROUND, 0), NULL, NULL);
}
