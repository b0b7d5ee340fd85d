// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/task_records.h"

#include <sys/mman.h>

static void parse_identity(struct mapped_range *range, struct cursor in, uint16_t misc)
{
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		uint8_t size = cursor_u8(&in);

		cursor_bytes(&in, 3);
		range->build_id.size = MIN(size, BUILD_ID_MAX);
		for (int i = 0; i < range->build_id.size; i++)
			range->build_id.bytes[i] = cursor_u8(&in);
		return;
	}
	range->major = cursor_u32(&in);
	range->minor = cursor_u32(&in);
	range->inode = cursor_u64(&in);
}

bool mapped_range_parse(struct mapped_range *range, int32_t *pid, const struct record *record)
{
	struct cursor in = record->body;

	*range = (struct mapped_range){ .cpu_mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK };
	*pid = cursor_u32(&in);
	cursor_u32(&in);
	range->start = cursor_u64(&in);
	range->size = cursor_u64(&in);
	range->file_offset = cursor_u64(&in);
	if (record->type == PERF_RECORD_MMAP2) {
		parse_identity(range, cursor_take(&in, 1, 24), record->misc);
		range->prot = cursor_u32(&in);
		range->flags = cursor_u32(&in);
	}
	if (record->type == PERF_RECORD_MMAP || range->cpu_mode == PERF_RECORD_MISC_KERNEL)
		range->prot = record->misc & PERF_RECORD_MISC_MMAP_DATA ? PROT_WRITE : PROT_EXEC;
	range->path = cursor_string(&in);
	return !in.overran;
}

bool task_change_parse(struct task_change *change, int32_t *pid, int32_t *tid,
		       const struct record *record)
{
	struct cursor in = record->body;

	*change = (struct task_change){ .type = record->type, .misc = record->misc };
	*pid = cursor_u32(&in);
	change->parent_pid = cursor_u32(&in);
	*tid = cursor_u32(&in);
	change->parent_tid = cursor_u32(&in);
	return !in.overran;
}
