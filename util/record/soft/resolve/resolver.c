// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/resolve/resolver.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/code/prologue.h"
#include "util/code/unwind.h"
#include "util/perfdata/task_records.h"
#include "util/record/soft/resolve/live_memory.h"

enum {
	MAX_IMAGES = 256, /* each holds a descriptor */
	MAX_VDSO_BYTES = 1 << 20,
};

#define NO_IMAGE SIZE_MAX

struct cached_image {
	struct image_key {
		uint64_t device, inode, size, changed_s, changed_ns;
	} key;
	struct image *image; /* NULL if the file is none */
};

struct frame_distance {
	struct call_key {
		uint64_t image, addr;
	} key;
	uint64_t bytes;
	bool is_fixed;
};

/* The process may have a root of its own or have gone, and the file may have been replaced. */
static int open_mapped_file(const struct region *region, int32_t tid, struct image_key *key)
{
	SCOPED_FREE char *rooted = xasprintf("/proc/%d/root%s", tid, region->path);
	SCOPED_FREE char *program = xasprintf("/proc/%d/exe", tid);
	SCOPED_FREE char *mapped = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid,
					     region->range.start, region->range.end);
	const char *paths[] = { rooted, region->path, mapped, program };
	/* Only the inode tells whether the program is the file that is wanted. */
	size_t path_count = COUNT_OF(paths) - !region->inode;
	struct error ignored;
	struct stat status;

	for (size_t i = 0; i < path_count; i++) {
		int fd = file_open_regular(paths[i], &ignored);

		if (fd < 0)
			continue;
		if (!fstat(fd, &status) && (!region->inode || status.st_ino == region->inode)) {
			*key = (struct image_key){ status.st_dev, status.st_ino, status.st_size,
						   status.st_mtim.tv_sec, status.st_mtim.tv_nsec };
			return fd;
		}
		close(fd);
	}
	return -1;
}

/* The vDSO is an ELF file that exists only in memory. */
static int open_vdso(const struct region *region, int32_t tid, struct image_key *key)
{
	size_t size = MIN(region->range.end - region->range.start, MAX_VDSO_BYTES);
	SCOPED_FREE uint8_t *bytes = xmalloc(size);
	int fd = memfd_create("vdso", MFD_CLOEXEC);

	size = live_memory_read(tid, region->range.start, bytes, size);
	*key = (struct image_key){ .inode = hash_bytes(bytes, size), .size = size };
	if (fd >= 0)
		file_write_all(fd, bytes, size); /* if that fails, it is no ELF file */
	return fd;
}

/* Code is read from its file where possible, since that outlasts the process. */
static size_t find_image(struct resolver *resolver, const struct region *region, int32_t tid)
{
	struct image_key key;
	int fd = -1;

	if (!strcmp(region->path, "[vdso]"))
		fd = open_vdso(region, tid, &key);
	else if (!region->writable && region->path[0] == '/' && region->path[1] != '/')
		fd = open_mapped_file(region, tid, &key);
	if (fd < 0)
		return NO_IMAGE;
	struct cached_image *entry = HASH_INSERT(&resolver->images, struct cached_image, &key);

	if (entry->image)
		close(fd);
	else
		entry->image = image_new(fd, resolver->set);
	return entry->image ?
		       (size_t)(entry - HASH_ENTRIES(&resolver->images, struct cached_image)) :
		       NO_IMAGE;
}

/* The image that @region maps at @addr, or NULL; and the address in it. */
static struct image *image_at(struct resolver *resolver, struct region *region, int32_t tid,
			      uint64_t addr, uint64_t *image_addr)
{
	if (region->generation != resolver->generation + 1) {
		region->generation = resolver->generation + 1;
		region->image = find_image(resolver, region, tid);
	}
	if (region->image == NO_IMAGE)
		return NULL;
	struct image *image =
		HASH_ENTRIES(&resolver->images, struct cached_image)[region->image].image;

	return image_code_address(image, addr - region->range.start + region->file_offset,
				  image_addr) ?
		       image :
		       NULL;
}

static bool locate(struct resolver *resolver, const struct snapshot *snapshot,
		   struct code_place *place)
{
	const struct process *process = processes_get(&resolver->processes, snapshot->pid);
	struct region *region = process_find(process, snapshot->ip);
	uint64_t addr;

	if (!region)
		return false;
	*place = (struct code_place){
		.source = { .set = resolver->set,
			    .image = image_at(resolver, region, snapshot->tid, snapshot->ip, &addr),
			    .read_thread = live_memory_read,
			    .tid = snapshot->tid,
			    .mapped = region->range },
		.owner = process->serial,
		.ip = snapshot->ip,
	};
	if (!place->source.image)
		return true;
	uint64_t bias = snapshot->ip - addr;

	place->source.bias = bias;
	place->source.mapped = (struct address_range){ MAX(region->range.start, bias) - bias,
						       region->range.end - bias };
	place->owner = ~(uint64_t)region->image;
	place->ip = addr;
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
	hash_table_clear(&resolver->frame_distances);
	resolver->generation++;
}

static void bound_caches(struct resolver *resolver)
{
	if (code_cache_is_full(&resolver->code) || resolver->images.count > MAX_IMAGES)
		forget_code(resolver);
}

void resolver_find(struct resolver *resolver, const struct snapshot *snapshot, enum arrival arrival,
		   struct accesses *out)
{
	struct replay_input input = { .set = resolver->set, .snapshot = snapshot };
	struct code_place place;

	out->count = 0;
	out->join = JOIN_NONE;
	bound_caches(resolver);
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

struct unwound_thread {
	struct resolver *resolver;
	const struct process *process;
	int32_t tid;
};

static bool find_unwind_rule(void *context, uint64_t addr, const struct unwind_rule **rule)
{
	const struct unwound_thread *thread = context;
	struct region *region = process_find(thread->process, addr);

	if (!region)
		return false;
	struct image *image = image_at(thread->resolver, region, thread->tid, addr, &addr);

	*rule = image ? unwind_tables_rule(&image->unwind, addr) : NULL;
	return true;
}

/* It is asked only about addresses that have a rule, and so an image. */
static bool find_frame_distance(void *context, uint64_t addr, uint64_t *distance)
{
	const struct unwound_thread *thread = context;
	struct resolver *resolver = thread->resolver;
	const struct image *image =
		image_at(resolver, process_find(thread->process, addr), thread->tid, addr, &addr);
	struct call_key key = { (uintptr_t)image, addr };
	struct frame_distance *known =
		HASH_FIND(&resolver->frame_distances, struct frame_distance, &key);

	if (!known) {
		known = HASH_INSERT(&resolver->frame_distances, struct frame_distance, &key);
		known->is_fixed =
			prologue_frame_distance(image, resolver->set, addr, &known->bytes);
	}
	*distance = known->bytes;
	return known->is_fixed;
}

size_t resolver_unwind(struct resolver *resolver, const struct snapshot *snapshot,
		       uint64_t *returns, size_t room)
{
	struct unwound_thread thread = { resolver,
					 processes_get(&resolver->processes, snapshot->pid),
					 snapshot->tid };
	struct unwind_input input = { resolver->set,	  snapshot->ip,	    &snapshot->registers,
				      snapshot->stack,	  find_unwind_rule, &thread,
				      find_frame_distance };

	bound_caches(resolver);
	return unwind_stack(&input, returns, room);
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
	hash_table_fini(&resolver->frame_distances);
	thread_pointers_fini(&resolver->thread_pointers);
	processes_fini(&resolver->processes);
}
