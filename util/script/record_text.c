// SPDX-License-Identifier: GPL-2.0-only
#include "util/script/record_text.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "util/perfdata/record_names.h"
#include "util/symbol/build_id.h"

/*
 * A record that is only numbers is printed from a pattern, in which these stand for its fields in
 * turn: %d a signed 32-bit number, %u and %x a 64-bit one in decimal and hexadecimal.
 */
static const char *const patterns[RECORD_TYPE_LIMIT] = {
	[PERF_RECORD_THROTTLE] = " time: %u id: %u stream_id: %u",
	[PERF_RECORD_UNTHROTTLE] = " time: %u id: %u stream_id: %u",
	[PERF_RECORD_ITRACE_START] = " pid: %d tid: %d",
	[PERF_RECORD_LOST_SAMPLES] = " lost %u",
	[PERF_RECORD_AUX_OUTPUT_HW_ID] = " hw_id: %x",
	[RECORD_ID_INDEX] = " nr: %u",
	[RECORD_AUXTRACE_INFO] = " type: %d",
	[RECORD_AUXTRACE] = " size: %x  offset: %x  ref: %x  idx: %d  tid: %d  cpu: %d",
	[RECORD_AUXTRACE_ERROR] = " type: %d code: %d cpu: %d pid: %d tid: %d",
	[RECORD_THREAD_MAP] = " nr: %u",
	[RECORD_TIME_CONV] = " shift: %u mult: %u zero: %u",
};

static void add_pattern(struct buffer *out, const char *pattern, struct cursor *in)
{
	for (; *pattern; pattern++) {
		if (*pattern != '%')
			buffer_add_u8(out, *pattern);
		else if (*++pattern == 'd')
			buffer_printf(out, "%d", (int32_t)cursor_u32(in));
		else
			buffer_printf(out, *pattern == 'u' ? "%" PRIu64 : "%#" PRIx64,
				      cursor_u64(in));
	}
}

static void add_comm(struct buffer *out, uint16_t misc, struct cursor *in)
{
	int32_t pid = cursor_u32(in), tid = cursor_u32(in);

	buffer_printf(out, "%s: %s:%d/%d", misc & PERF_RECORD_MISC_COMM_EXEC ? " exec" : "",
		      cursor_string(in), pid, tid);
}

static void add_task_change(struct buffer *out, uint16_t misc UNUSED, struct cursor *in)
{
	int32_t pid = cursor_u32(in), parent_pid = cursor_u32(in);
	int32_t tid = cursor_u32(in), parent_tid = cursor_u32(in);

	buffer_printf(out, "(%d:%d):(%d:%d)", pid, tid, parent_pid, parent_tid);
}

static void add_mmap(struct buffer *out, uint16_t misc, struct cursor *in)
{
	add_pattern(out, " %d/%d: [%x(%x) @ %x]: ", in);
	buffer_printf(out, "%c %s", misc & PERF_RECORD_MISC_MMAP_DATA ? 'r' : 'x',
		      cursor_string(in));
}

static void add_file_identity(struct buffer *out, uint16_t misc, struct cursor *in)
{
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		struct build_id id = { cursor_u8(in) };

		id.size = MIN(id.size, BUILD_ID_MAX);
		cursor_bytes(in, 3);
		for (size_t i = 0; i < BUILD_ID_MAX; i++)
			id.bytes[i] = cursor_u8(in);
		buffer_printf(out, "<%s>", build_id_text(&id).hex);
		return;
	}
	uint32_t major = cursor_u32(in), minor = cursor_u32(in);

	buffer_printf(out, "%02x:%02x", major, minor);
	add_pattern(out, " %u %u", in);
}

static void add_mmap2(struct buffer *out, uint16_t misc, struct cursor *in)
{
	add_pattern(out, " %d/%d: [%x(%x) @ %x ", in);
	add_file_identity(out, misc, in);
	uint32_t prot = cursor_u32(in), flags = cursor_u32(in);

	buffer_printf(out, "]: %c%c%c%c %s", prot & PROT_READ ? 'r' : '-',
		      prot & PROT_WRITE ? 'w' : '-', prot & PROT_EXEC ? 'x' : '-',
		      flags & MAP_SHARED ? 's' : 'p', cursor_string(in));
}

static void add_lost(struct buffer *out, uint16_t misc UNUSED, struct cursor *in)
{
	cursor_u64(in);
	add_pattern(out, " lost %u", in);
}

static void add_aux(struct buffer *out, uint16_t misc UNUSED, struct cursor *in)
{
	static const char letters[] = "TOPC"; /* truncated, overwritten, partial, collision */

	add_pattern(out, " offset: %x size: %x", in);
	uint64_t flags = cursor_u64(in);

	buffer_printf(out, " flags: %#" PRIx64 " [", flags);
	for (size_t bit = 0; letters[bit]; bit++)
		if (flags >> bit & 1)
			buffer_add_u8(out, letters[bit]);
	buffer_add_u8(out, ']');
}

static void add_switch(struct buffer *out, uint16_t misc, struct cursor *in UNUSED)
{
	const char *leaving = misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "OUT preempt" : "OUT";

	buffer_printf(out, " %-11s", misc & PERF_RECORD_MISC_SWITCH_OUT ? leaving : "IN");
}

static void add_cpu_switch(struct buffer *out, uint16_t misc, struct cursor *in)
{
	int32_t pid = cursor_u32(in), tid = cursor_u32(in);

	add_switch(out, misc, in);
	buffer_printf(out, "  %s pid/tid: %5d/%-5d",
		      misc & PERF_RECORD_MISC_SWITCH_OUT ? "next" : "prev", pid, tid);
}

static void (*const describers[RECORD_TYPE_LIMIT])(struct buffer *, uint16_t, struct cursor *) = {
	[PERF_RECORD_COMM] = add_comm,
	[PERF_RECORD_FORK] = add_task_change,
	[PERF_RECORD_EXIT] = add_task_change,
	[PERF_RECORD_MMAP] = add_mmap,
	[PERF_RECORD_MMAP2] = add_mmap2,
	[PERF_RECORD_LOST] = add_lost,
	[PERF_RECORD_AUX] = add_aux,
	[PERF_RECORD_SWITCH] = add_switch,
	[PERF_RECORD_SWITCH_CPU_WIDE] = add_cpu_switch,
};

void record_text_add(struct buffer *out, const struct record *record)
{
	const char *name = record_type_name(record->type);
	struct cursor in = record->body;

	if (!name || record->type >= RECORD_TYPE_LIMIT) {
		buffer_printf(out, "PERF_RECORD_UNKNOWN type: %" PRIu32, record->type);
		return;
	}
	buffer_printf(out, "PERF_RECORD_%s", name);
	if (describers[record->type])
		describers[record->type](out, record->misc, &in);
	else if (patterns[record->type])
		add_pattern(out, patterns[record->type], &in);
	if (in.overran)
		buffer_add_text(out, " (cut short)");
}
