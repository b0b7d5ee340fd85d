// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/resolve/processes.h"

#include <sys/mman.h>

struct process *processes_get(struct processes *processes, int32_t pid)
{
	uint64_t key = (uint32_t)pid;
	struct process *process = HASH_INSERT(&processes->table, struct process, &key);

	if (!process->serial)
		process->serial = ++processes->serials;
	return process;
}

/* The position of the first region that ends after @addr. */
static size_t first_after(const struct process *process, uint64_t addr)
{
	size_t low = 0, high = process->regions.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (process->regions.items[middle].range.end <= addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct region *process_find(const struct process *process, uint64_t addr)
{
	size_t at = first_after(process, addr);

	if (at == process->regions.count || addr < process->regions.items[at].range.start)
		return NULL;
	return &process->regions.items[at];
}

/* Puts @added, or nothing, in the place of the regions from @from up to @to. */
static void splice(struct process *process, size_t from, size_t to, const struct region *added)
{
	size_t rest = process->regions.count - to, next = from + !!added;

	ARRAY_RESERVE(&process->regions, next + rest);
	memmove(process->regions.items + next, process->regions.items + to, rest * sizeof(*added));
	if (added)
		process->regions.items[from] = *added;
	process->regions.count = next + rest;
}

/* Afterwards no region straddles @addr. Returns the position of the first one from there on. */
static size_t split_at(struct process *process, uint64_t addr)
{
	size_t at = first_after(process, addr);

	if (at == process->regions.count || process->regions.items[at].range.start >= addr)
		return at;
	struct region upper = process->regions.items[at];

	upper.file_offset += addr - upper.range.start;
	upper.range.start = addr;
	process->regions.items[at].range.end = addr;
	splice(process, at + 1, at + 1, &upper);
	return at + 1;
}

void processes_map(struct processes *processes, int32_t pid, const struct mapped_range *range)
{
	struct process *process = processes_get(processes, pid);
	struct region region = {
		.range = { range->start, range->start + range->size },
		.file_offset = range->file_offset,
		.device = (uint64_t)range->major << 32 | range->minor,
		.inode = range->inode,
		.writable = range->prot & PROT_WRITE,
		.shared = range->flags & MAP_SHARED,
	};
	bool wanted = (range->prot & PROT_EXEC) || region.shared;
	size_t from = split_at(process, region.range.start);

	if (wanted)
		region.path = intern_text(&processes->paths, range->path);
	splice(process, from, split_at(process, region.range.end), wanted ? &region : NULL);
}

void processes_clear(struct processes *processes, int32_t pid)
{
	struct process *process = processes_get(processes, pid);

	ARRAY_FREE(&process->regions);
	process->serial = ++processes->serials;
}

void processes_fork(struct processes *processes, int32_t parent_pid, int32_t pid)
{
	struct process parent = *processes_get(processes, parent_pid);

	processes_clear(processes, pid);
	struct process *child = processes_get(processes, pid);

	ARRAY_FOR_EACH(region, &parent.regions)
		ARRAY_PUSH(&child->regions, *region);
}

void processes_fini(struct processes *processes)
{
	HASH_FOR_EACH(process, &processes->table, struct process)
		ARRAY_FREE(&process->regions);
	hash_table_fini(&processes->table);
	intern_fini(&processes->paths);
}
