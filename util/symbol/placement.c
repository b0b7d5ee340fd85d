// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/placement.h"

#include "util/symbol/missing_names.h"

enum {
	MAX_ANCESTORS = 64,
	SMALL_PAGE_BYTES = 4096,
	HUGE_PAGE_BYTES = 2 << 20,
};

struct known_binary {
	struct binary_key {
		uint32_t backing;
		int32_t jit_pid; /* 0 for a file */
	} key;
	struct binary *binary;
};

struct known_placement {
	uint64_t key; /* the mapping's address */
	struct placement placement;
};

struct known_origin {
	uint64_t key; /* the mapping's address */
	const struct mapping *origin;
};

struct owner_code {
	uint64_t key; /* the owner */
	ARRAY(const struct mapping *) mappings; /* of files; newest first */
};

bool backing_holds_jit_code(const struct backing *backing)
{
	if (backing->kind == BACKING_FILE)
		return !strncmp(backing->path, "/memfd:", strlen("/memfd:")) &&
		       !backing->build_id.size;
	return backing->kind == BACKING_ANONYMOUS && backing->path[0] != '[';
}

const struct kernel *placements_kernel(struct placements *placements)
{
	if (placements->kernel.image)
		return &placements->kernel;
	size_t count;
	const struct mapping *all =
		timeline_owner_mappings(placements->timeline, OWNER_KERNEL, &count);
	const struct mapping *text = NULL;

	for (size_t i = 0; i < count && !text; i++)
		if (kernel_is_image(all[i].backing))
			text = &all[i];
	kernel_init(&placements->kernel, &placements->context, text);
	return &placements->kernel;
}

struct binary *placements_binary(struct placements *placements, const struct backing *backing,
				 int32_t pid)
{
	bool is_jit = backing_holds_jit_code(backing);
	struct binary_key key = { is_jit ? UINT32_MAX : backing->id, is_jit ? pid : 0 };
	struct known_binary *known = HASH_INSERT(&placements->binaries, struct known_binary, &key);

	if (known->binary)
		return known->binary;
	known->binary = binary_new(&placements->context, backing->path, &backing->build_id, pid);
	if (is_jit)
		binary_read_jit_map(known->binary, pid);
	else
		binary_open_file(known->binary);
	return known->binary;
}

/* Neighbouring segments share a page of the file, so the offset alone does not tell them apart. */
static struct placement place_by_offset(struct placements *placements,
					const struct mapping *mapping)
{
	struct binary *binary = placements_binary(placements, mapping->backing, mapping->pid);

	ARRAY_FOR_EACH(segment, &binary->image.segments)
		if (segment->p_type == PT_LOAD &&
		    !(segment->p_flags & PF_X) == !mapping->executable &&
		    segment->p_offset + segment->p_filesz > mapping->file_offset)
			return (struct placement){ binary, mapping->start - mapping->file_offset +
								   segment->p_offset -
								   segment->p_vaddr };
	return (struct placement){ binary->image.elf ? NULL : binary };
}

static const struct owner_code *code_of_owner(struct placements *placements, uint64_t owner)
{
	struct owner_code *code = HASH_FIND(&placements->code_by_owner, struct owner_code, &owner);

	if (code)
		return code;
	code = HASH_INSERT(&placements->code_by_owner, struct owner_code, &owner);
	for (int age = 0; age < MAX_ANCESTORS && owner > OWNER_UNKNOWN; age++) {
		size_t count;
		const struct mapping *all =
			timeline_owner_mappings(placements->timeline, owner, &count);

		while (count--)
			if (all[count].executable && all[count].backing->kind == BACKING_FILE)
				ARRAY_PUSH(&code->mappings, &all[count]);
		owner = timeline_owner(placements->timeline, owner)->parent;
	}
	return code;
}

bool placements_runs_java(struct placements *placements, const struct mapping *mapping)
{
	if (!mapping->executable || !backing_holds_jit_code(mapping->backing))
		return false;
	ARRAY_FOR_EACH(code, &code_of_owner(placements, mapping->owner)->mappings)
		if (!strcmp(basename((*code)->backing->path), "libjvm.so"))
			return true;
	return false;
}

/*
 * A recording does not show unmapping, so generated code may lie where a library was before
 * dlclose(). But a program is never unloaded, and a copy of a library's code has a telling shape:
 * it is all of the code, or the whole huge pages in it.
 */
static bool is_copy_of(struct placements *placements, const struct mapping *copy,
		       const struct mapping *file)
{
	struct placement at = place_by_offset(placements, file);

	if (!at.binary)
		return false;
	ARRAY_FOR_EACH(segment, &at.binary->image.segments) {
		uint64_t address = segment->p_vaddr + at.bias,
			 start = address - address % SMALL_PAGE_BYTES;
		uint64_t end = ROUND_UP(address + segment->p_memsz, (uint64_t)SMALL_PAGE_BYTES);

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X) ||
		    copy->start >= end || copy->end <= start)
			continue;
		if (file->executable && elf_file_is_program(&at.binary->image))
			return true;
		return (copy->start == start && copy->end == end) ||
		       (copy->start >= start && copy->end <= end &&
			(copy->start | copy->end) % HUGE_PAGE_BYTES == 0);
	}
	return false;
}

static const struct mapping *find_origin(struct placements *placements, const struct mapping *copy)
{
	ARRAY_FOR_EACH(item, &code_of_owner(placements, copy->owner)->mappings) {
		const struct mapping *code = *item;

		if (code != copy && code->start <= copy->end && copy->start <= code->end &&
		    is_copy_of(placements, copy, code))
			return code;
	}
	/* If the recording began later, only the segment before the code is left to show the file.
	 */
	const struct mapping *before =
		timeline_mapping(placements->timeline, copy->owner, copy->start - 1, TIME_UNKNOWN);

	return before && before->backing->kind == BACKING_FILE && !before->shared &&
			       is_copy_of(placements, copy, before) ?
		       before :
		       copy;
}

const struct mapping *placements_origin(struct placements *placements,
					const struct mapping *mapping)
{
	const struct backing *backing = mapping->backing;
	uint64_t key = (uintptr_t)mapping;

	/* "/anon_hugepage", and the files of libhugetlbfs. */
	if (!mapping->executable || backing->build_id.size ||
	    (!backing_holds_jit_code(backing) && !strstr(backing->path, "huge")))
		return mapping;
	struct known_origin *known = HASH_INSERT(&placements->origins, struct known_origin, &key);

	if (!known->origin)
		known->origin = find_origin(placements, mapping);
	return known->origin;
}

static uint64_t distance(const struct mapping *a, const struct mapping *b)
{
	return a->start > b->start ? a->start - b->start : b->start - a->start;
}

/* The nearest code that @data could have been loaded with: of its file, or for .bss, below it. */
static const struct mapping *code_beside(struct placements *placements, const struct mapping *data)
{
	const struct mapping *best = NULL;

	ARRAY_FOR_EACH(item, &code_of_owner(placements, data->owner)->mappings) {
		const struct mapping *code = *item;
		bool fits = data->backing->kind == BACKING_FILE ?
				    !strcmp(code->backing->path, data->backing->path) :
				    code->start < data->start && code->time_ns <= data->time_ns;

		if (!fits || (best && distance(code, data) >= distance(best, data)))
			continue;
		const struct mapping *then =
			timeline_mapping(placements->timeline, data->owner, code->start,
					 MAX(code->time_ns, data->time_ns));

		if (then && then->backing == code->backing)
			best = code;
	}
	return best;
}

static bool is_loaded_at(const struct placement *placement, const struct mapping *data)
{
	ARRAY_FOR_EACH(segment, &placement->binary->image.segments) {
		uint64_t start = segment->p_vaddr + placement->bias;
		bool has_bss = segment->p_memsz > segment->p_filesz;

		if (segment->p_type == PT_LOAD && data->start < start + segment->p_memsz &&
		    start < data->end && (data->backing->kind == BACKING_FILE || has_bss))
			return true;
	}
	return false;
}

static struct placement place_data(struct placements *placements, const struct mapping *data)
{
	const struct mapping *code = data->shared ? NULL : code_beside(placements, data);
	struct placement placement = placements_find(placements, code);

	if (!placement.binary)
		return placement;
	if (!placement.binary->image.elf && data->backing->kind == BACKING_FILE)
		return placement;
	return is_loaded_at(&placement, data) ? placement : (struct placement){ 0 };
}

static struct placement place(struct placements *placements, const struct mapping *mapping)
{
	const struct backing *backing = mapping->backing;

	if (backing->kind == BACKING_KERNEL) {
		const struct kernel *kernel = placements_kernel(placements);

		return kernel_is_image(backing) ?
			       (struct placement){ kernel->image, kernel->bias } :
			       (struct placement){ kernel->modules };
	}
	if (!mapping->executable)
		return place_data(placements, mapping);
	struct placement at = place_by_offset(placements, placements_origin(placements, mapping));

	if (at.binary && !at.binary->image.elf && !at.binary->symtab.entries.count &&
	    placements_runs_java(placements, mapping))
		notes_remark(
			placements->context.notes,
			"Java's methods have no names without /tmp/perf-%d.map. Start java with " JAVA_MAP_OPTIONS
			", or run 'jcmd %d Compiler.perfmap' while it lives. Both need JDK 16 or later.",
			mapping->pid, mapping->pid);
	return at;
}

struct placement placements_find(struct placements *placements, const struct mapping *mapping)
{
	uint64_t key = (uintptr_t)mapping;
	const struct known_placement *known =
		HASH_FIND(&placements->by_mapping, struct known_placement, &key);

	if (known || !mapping)
		return known ? known->placement : (struct placement){ 0 };
	struct placement placement = place(placements, mapping);

	HASH_INSERT(&placements->by_mapping, struct known_placement, &key)->placement = placement;
	return placement;
}

void placements_fini(struct placements *placements)
{
	HASH_FOR_EACH(known, &placements->binaries, struct known_binary)
		binary_free(known->binary);
	HASH_FOR_EACH(code, &placements->code_by_owner, struct owner_code)
		ARRAY_FREE(&code->mappings);
	hash_table_fini(&placements->binaries);
	hash_table_fini(&placements->by_mapping);
	hash_table_fini(&placements->origins);
	hash_table_fini(&placements->code_by_owner);
	kernel_fini(&placements->kernel);
	arena_fini(&placements->context.arena);
}
