// SPDX-License-Identifier: GPL-2.0-only
#include "util/machine/backings.h"

struct backing_entry {
	struct backing_key {
		uint64_t path, device, inode, build_id_hash;
	} key;
	struct backing *backing;
};

struct memory_entry {
	struct backing_key key;
};

struct build_id_entry {
	uint64_t key; /* the interned path */
	struct build_id id;
};

static const char kernel_path[] = "[kernel.kallsyms]";

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static bool is_anonymous(const char *path)
{
	return path[0] != '/' || starts_with(path, "//anon") || starts_with(path, "/dev/zero") ||
	       starts_with(path, "/anon_hugepage") || starts_with(path, "/SYSV");
}

/* A file keeps its device and inode under any name. System V segments are numbered apart. */
static uint32_t identify_memory(struct backings *backings, const struct backing *backing,
				struct backing_key key)
{
	if (key.device || key.inode)
		key = (struct backing_key){ starts_with(backing->path, "/SYSV"), key.device,
					    key.inode };
	else if (backing->kind != BACKING_FILE)
		return 0;
	const struct memory_entry *entry =
		HASH_INSERT(&backings->memories, struct memory_entry, &key);

	return 1 + (entry - HASH_ENTRIES(&backings->memories, struct memory_entry));
}

static struct build_id listed_build_id(struct backings *backings, const char *path)
{
	/* The kernel's mapping has a symbol's name after the name that is listed. */
	uint64_t key = (uintptr_t)(starts_with(path, kernel_path) ?
					   intern_text(&backings->paths, kernel_path) :
					   path);
	const struct build_id_entry *entry =
		HASH_FIND(&backings->build_ids, struct build_id_entry, &key);

	return entry ? entry->id : (struct build_id){ 0 };
}

void backings_learn_build_ids(struct backings *backings, const struct features *features)
{
	ARRAY_FOR_EACH(listed, &features->build_ids) {
		bool is_image = listed->kernel && strstr(basename(listed->path), "vmlinux");
		uint64_t key = (uintptr_t)intern_text(&backings->paths,
						      is_image ? kernel_path : listed->path);

		HASH_INSERT(&backings->build_ids, struct build_id_entry, &key)->id = listed->id;
	}
}

const struct backing *backings_intern(struct backings *backings, const struct backing *described)
{
	const char *path = intern_text(&backings->paths, described->path);
	struct backing_key key = {
		.path = (uintptr_t)path,
		.device = (uint64_t)described->major << 32 | described->minor,
		.inode = described->inode,
		.build_id_hash = hash_bytes(described->build_id.bytes, described->build_id.size),
	};
	struct backing_entry *entry =
		HASH_INSERT(&backings->by_identity, struct backing_entry, &key);

	if (entry->backing) {
		entry->backing->holds_code |= described->holds_code;
		return entry->backing;
	}
	struct backing *backing =
		arena_copy(&backings->paths.arena, described, 1, sizeof(*backing));

	backing->id = backings->by_identity.count - 1;
	backing->path = path;
	backing->is_heap_tracker = strstr(path, "/" HEAP_TRACKER_FILE_NAME);
	if (backing->kind != BACKING_KERNEL)
		backing->kind = is_anonymous(path) ? BACKING_ANONYMOUS : BACKING_FILE;
	if (!backing->build_id.size)
		backing->build_id = listed_build_id(backings, path);
	backing->memory = identify_memory(backings, backing, key);
	return entry->backing = backing;
}

const struct backing *backings_get(const struct backings *backings, uint32_t id)
{
	return HASH_ENTRIES(&backings->by_identity, struct backing_entry)[id].backing;
}

void backings_fini(struct backings *backings)
{
	hash_table_fini(&backings->by_identity);
	hash_table_fini(&backings->memories);
	hash_table_fini(&backings->build_ids);
	intern_fini(&backings->paths);
}
