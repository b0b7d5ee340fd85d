// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/describe/processes.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/record/sysfs.h"

static const char *status_field(const char *text, const char *key)
{
	const char *line = strstr(text, key);

	return line ? line + strlen(key) : "";
}

static uint64_t status_number(const char *text, const char *key, int base)
{
	return strtoull(status_field(text, key), NULL, base);
}

bool task_status_read(struct task_status *status, int32_t tid)
{
	SCOPED_FREE char *path = xasprintf("/proc/%d/status", tid);
	SCOPED_FREE char *text = file_read_text(path, 1 << 20);

	if (!text)
		return false;
	const char *name = status_field(text, "Name:\t");

	*status = (struct task_status){
		.is_zombie = *status_field(text, "\nState:\t") == 'Z',
		.pid = status_number(text, "\nTgid:", 10),
		.parent_pid = status_number(text, "\nPPid:", 10),
		.tracer = status_number(text, "\nTracerPid:", 10),
		.uid = status_number(text, "\nUid:", 10),
		.pending_signals =
			status_number(text, "\nSigPnd:", 16) | status_number(text, "\nShdPnd:", 16),
		.ignored_signals = status_number(text, "\nSigIgn:", 16),
		.caught_signals = status_number(text, "\nSigCgt:", 16),
		.context_switches = status_number(text, "\nvoluntary_ctxt_switches:", 10) +
				    status_number(text, "\nnonvoluntary_ctxt_switches:", 10),
	};
	snprintf(status->name, sizeof(status->name), "%.*s", (int)strcspn(name, "\n"), name);
	return status->pid;
}

/* The kernel asks for the same right as for sampling it. */
static bool may_inspect(int32_t pid)
{
	SCOPED_FREE char *path = xasprintf("/proc/%d/maps", pid);
	SCOPED_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd >= 0;
}

struct kinship {
	int32_t pid, parent_pid;
};

void process_add_descendants(struct id_set *pids)
{
	SCOPED_ARRAY ARRAY(struct kinship) others = { 0 };
	SCOPED(id_set) all = { 0 };
	struct task_status status;

	directory_numbers(&all, "/proc", "");
	ARRAY_FOR_EACH(pid, &all.ids)
		if (*pid != getpid() && task_status_read(&status, *pid))
			ARRAY_PUSH(&others, (struct kinship){ *pid, status.parent_pid });
	for (size_t before = 0; before < pids->ids.count;) {
		before = pids->ids.count;
		ARRAY_FOR_EACH(other, &others)
			if (id_set_has(pids, other->parent_pid) && other->parent_pid != getpid() &&
			    !id_set_has(pids, other->pid) && may_inspect(other->pid))
				id_set_add(pids, other->pid);
	}
}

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

bool process_visit_mappings(int32_t pid, int32_t tid, mapping_visitor *visit, void *context)
{
	SCOPED_FREE char *path = xasprintf("/proc/%d/task/%d/maps", pid, tid);
	SCOPED_FREE char *text = file_read_text(path, SIZE_MAX);
	bool any = text && *text;

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		struct mapped_range range = { .cpu_mode = PERF_RECORD_MISC_USER };

		if (parse_mapping(line, &range))
			visit(context, &range);
	}
	return any;
}

struct mapping_output {
	struct buffer *out;
	const struct perf_event_attr *attr;
	struct record_trailer who;
};

static void describe_mapping(void *context, const struct mapped_range *range)
{
	const struct mapping_output *output = context;

	encode_mmap2(output->out, output->attr, &output->who, range);
}

void process_threads(struct id_set *tids, int32_t pid)
{
	SCOPED_FREE char *path = xasprintf("/proc/%d/task", pid);

	directory_numbers(tids, path, "");
}

void process_describe(struct buffer *out, const struct event *tracking, int32_t pid)
{
	struct mapping_output output = { out,
					 &tracking->attr,
					 { .id = tracking->ids.items[0], .pid = pid, .tid = pid } };
	SCOPED(id_set) threads = { 0 };

	process_threads(&threads, pid);
	describe_thread(out, tracking, pid, pid);
	ARRAY_FOR_EACH(tid, &threads.ids)
		if (*tid != pid)
			describe_thread(out, tracking, pid, *tid);
	/* A leader that has exited before its siblings shows no mappings. */
	ARRAY_FOR_EACH(tid, &threads.ids)
		if (process_visit_mappings(pid, *tid, describe_mapping, &output))
			break;
}
