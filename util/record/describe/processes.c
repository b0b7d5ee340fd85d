// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/describe/processes.h"

#include <limits.h>
#include <sys/mman.h>

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/perfdata/write/encode_side_band.h"
#include "util/record/sysfs.h"

static void describe_thread(struct buffer *out, const struct event *tracking, int32_t pid,
			    int32_t tid)
{
	SCOPED_FREE char *path = xasprintf("/proc/%d/task/%d/comm", pid, tid);
	SCOPED_FREE char *name = file_read_text(path, PATH_MAX);
	struct record_trailer who = { .id = tracking->ids.items[0], .pid = pid, .tid = tid };

	if (name)
		encode_comm(out, &tracking->attr, &who, 0, name);
}

/* Reads a number and steps over the character that ends it. */
static uint64_t take_number(char **text, int base)
{
	uint64_t number = strtoull(*text, text, base);

	*text += **text != '\0';
	return number;
}

/* A line reads "START-END rwxp OFFSET MAJOR:MINOR INODE   PATH". */
static bool parse_mapping(char *line, struct mapped_range *range)
{
	range->start = take_number(&line, 16);
	range->size = take_number(&line, 16) - range->start;
	const char *rights = strsep(&line, " ");

	if (!line || strlen(rights) != 4)
		return false;
	range->prot = (rights[0] == 'r' ? PROT_READ : 0) | (rights[1] == 'w' ? PROT_WRITE : 0) |
		      (rights[2] == 'x' ? PROT_EXEC : 0);
	range->flags = rights[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	range->file_offset = take_number(&line, 16);
	range->major = take_number(&line, 16);
	range->minor = take_number(&line, 16);
	range->inode = take_number(&line, 10);
	range->path = line + strspn(line, " ");
	if (!*range->path || !strncmp(range->path, "[anon:", strlen("[anon:")))
		range->path = "//anon";
	return strlen(range->path) < PATH_MAX;
}

/* False if this thread shows none, as a leader that has exited before its siblings does. */
static bool describe_mappings(struct buffer *out, const struct event *tracking, int32_t pid,
			      int32_t tid)
{
	SCOPED_FREE char *path = xasprintf("/proc/%d/task/%d/maps", pid, tid);
	SCOPED_FREE char *text = file_read_text(path, SIZE_MAX);
	struct record_trailer who = { .id = tracking->ids.items[0], .pid = pid, .tid = pid };
	size_t before = out->size;

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		struct mapped_range range = { .cpu_mode = PERF_RECORD_MISC_USER };

		if (parse_mapping(line, &range))
			encode_mmap2(out, &tracking->attr, &who, &range);
	}
	return out->size > before;
}

void process_threads(struct id_set *tids, int32_t pid)
{
	SCOPED_FREE char *path = xasprintf("/proc/%d/task", pid);

	directory_numbers(tids, path, "");
}

void process_describe(struct buffer *out, const struct event *tracking, int32_t pid)
{
	SCOPED(id_set) threads = { 0 };

	process_threads(&threads, pid);
	describe_thread(out, tracking, pid, pid);
	ARRAY_FOR_EACH(tid, &threads.ids)
		if (*tid != pid)
			describe_thread(out, tracking, pid, *tid);
	ARRAY_FOR_EACH(tid, &threads.ids)
		if (describe_mappings(out, tracking, pid, *tid))
			break;
}
