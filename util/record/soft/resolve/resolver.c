// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/resolve/resolver.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/perfdata/task_records.h"
#include "util/record/soft/resolve/live_memory.h"

enum {
	MAX_IMAGES = 256, /* each holds a descriptor */
};

#define NO_IMAGE SIZE_MAX

struct cached_image {
	struct image_key {
		uint64_t device, inode, size, changed_s, changed_ns;
	} key;
	struct image *image; /* NULL if the file is none */
};

/* The path is the process's, which may have a root of its own, or may have gone. */
static int open_mapped_file(const struct region *region, int32_t tid, struct stat *status)
{
	SCOPED_FREE char *rooted = xasprintf("/proc/%d/root%s", tid, region->path);
	const char *paths[] = { rooted, region->path };
	struct error ignored;

	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		int fd = file_open_regular(paths[i], &ignored);

		if (fd < 0)
			continue;
		if (!fstat(fd, status) && (!region->inode || status->st_ino == region->inode))
			return fd;
		close(fd);
	}
	return -1;
}

/* Code is read from its file where possible, since that outlasts the process. */
static size_t find_image(struct resolver *resolver, const struct region *region, int32_t tid)
{
	struct stat status;

	if (region->writable || region->path[0] != '/' || region->path[1] == '/')
		return NO_IMAGE;
	int fd = open_mapped_file(region, tid, &status);

	if (fd < 0)
		return NO_IMAGE;
	struct image_key key = { status.st_dev, status.st_ino, status.st_size,
				 status.st_mtim.tv_sec, status.st_mtim.tv_nsec };
	struct cached_image *entry = HASH_INSERT(&resolver->images, struct cached_image, &key);

	if (entry->image)
		close(fd);
	else
		entry->image = image_new(fd, resolver->set->elf_machine);
	return entry->image ?
		       (size_t)(entry - HASH_ENTRIES(&resolver->images, struct cached_image)) :
		       NO_IMAGE;
}

static void place_in_image(const struct resolver *resolver, const struct region *region,
			   struct code_place *place)
{
	const struct image *image =
		HASH_ENTRIES(&resolver->images, struct cached_image)[region->image].image;
	uint64_t addr;

	if (!image_code_address(image, place->ip - region->range.start + region->file_offset,
				&addr))
		return;
	uint64_t bias = place->ip - addr;

	place->source.image = image;
	place->source.bias = bias;
	place->source.mapped = (struct address_range){ MAX(region->range.start, bias) - bias,
						       region->range.end - bias };
	place->owner = ~(uint64_t)region->image;
	place->ip = addr;
}

static bool locate(struct resolver *resolver, const struct snapshot *snapshot,
		   struct code_place *place)
{
	const struct process *process = processes_get(&resolver->processes, snapshot->pid);
	struct region *region = process_find(process, snapshot->ip);

	if (!region)
		return false;
	if (region->generation != resolver->generation + 1) {
		region->generation = resolver->generation + 1;
		region->image = find_image(resolver, region, snapshot->tid);
	}
	*place = (struct code_place){
		.source = { .set = resolver->set,
			    .read_thread = live_memory_read,
			    .tid = snapshot->tid,
			    .mapped = region->range },
		.owner = process->serial,
		.ip = snapshot->ip,
	};
	if (region->image != NO_IMAGE)
		place_in_image(resolver, region, place);
	return true;
}

static bool uses_thread_pointer(const struct code_block *block)
{
	for (unsigned at = 0; at < block->count; at++)
		if (block->steps[at]->instruction.operand.thread_local)
			return true;
	return false;
}

static void forget_code(struct resolver *resolver)
{
	code_cache_fini(&resolver->code);
	HASH_FOR_EACH(entry, &resolver->images, struct cached_image)
		image_free(entry->image);
	hash_table_clear(&resolver->images);
	resolver->generation++;
}

void resolver_find(struct resolver *resolver, const struct snapshot *snapshot, enum arrival arrival,
		   struct accesses *out)
{
	struct replay_input input = { .set = resolver->set, .snapshot = snapshot };
	struct code_place place;

	out->count = 0;
	out->join = JOIN_NONE;
	if (code_cache_is_full(&resolver->code) || resolver->images.count > MAX_IMAGES)
		forget_code(resolver);
	if (!locate(resolver, snapshot, &place))
		return;
	input.block = code_cache_block(&resolver->code, &place, arrival);
	if (!input.block)
		return;
	input.bias = place.source.bias;
	if (uses_thread_pointer(input.block))
		input.thread_pointer =
			thread_pointers_get(&resolver->thread_pointers, snapshot->tid);
	replay_block(&input, out);
}

static void follow_exec(struct resolver *resolver, struct cursor body)
{
	int32_t pid = cursor_u32(&body);

	processes_clear(&resolver->processes, pid);
	thread_pointers_forget(&resolver->thread_pointers, pid);
}

static void follow_task(struct resolver *resolver, const struct record *record)
{
	struct task_change change;
	int32_t pid, tid;

	if (!task_change_parse(&change, &pid, &tid, record))
		return;
	thread_pointers_forget(&resolver->thread_pointers, tid);
	if (pid != tid)
		return;
	if (change.type == PERF_RECORD_FORK && !(change.misc & PERF_RECORD_MISC_FORK_EXEC))
		processes_fork(&resolver->processes, change.parent_pid, pid);
	/* The other threads may outlive the first. */
	if (change.type == PERF_RECORD_EXIT && kill(pid, 0) && errno == ESRCH)
		processes_clear(&resolver->processes, pid);
}

void resolver_follow(struct resolver *resolver, const struct record *record)
{
	struct mapped_range range;
	int32_t pid;

	if (record->type == PERF_RECORD_MMAP2 && mapped_range_parse(&range, &pid, record))
		processes_map(&resolver->processes, pid, &range);
	else if (record->type == PERF_RECORD_COMM && (record->misc & PERF_RECORD_MISC_COMM_EXEC))
		follow_exec(resolver, record->body);
	else if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
		follow_task(resolver, record);
}

void resolver_fini(struct resolver *resolver)
{
	forget_code(resolver);
	hash_table_fini(&resolver->images);
	thread_pointers_fini(&resolver->thread_pointers);
	processes_fini(&resolver->processes);
}
