// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/describe/binaries.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/machine/mapping.h"
#include "util/perfdata/write/write_features.h"
#include "util/symbol/elf_file.h"
#include "util/symbol/store/build_cache.h"

/* Offsets in an MMAP2 record. */
enum {
	PID_AT = 8,
	START_AT = 16,
	SIZE_AT = 24,
	IDENTITY_AT = 40, /* the device and inode, or else the build id */
	INODE_AT = 48,
	IDENTITY_SIZE = 24,
	PROT_AT = 64,
	PATH_AT = 72,
};

enum {
	/* Copying a larger file would keep the recorder from its rings, so it is only held open. */
	PROMPT_COPY_BYTES = 16 << 20,
};

struct held_binary {
	int fd;
	const char *path;
	struct build_id id;
};

struct known_file {
	struct {
		uint64_t path, device, inode;
	} key;
	bool examined;
	struct build_id id;
};

struct first_build {
	uint64_t key; /* the interned path */
	struct build_id id;
};

static bool has_inode(const char *path, uint64_t inode)
{
	struct stat status;

	return !stat(path, &status) && status.st_ino == inode;
}

/*
 * For a mapped file that its path no longer leads to, a link in /proc that does; to free, or NULL.
 * Only root may follow those of libraries.
 */
static char *find_unlinked(const uint8_t *record, const char *path)
{
	uint64_t start = load_u64(record + START_AT), inode = load_u64(record + INODE_AT);
	int32_t pid = load_u32(record + PID_AT);

	if (has_inode(path, inode))
		return NULL;
	SCOPED_FREE char *program = xasprintf("/proc/%d/exe", pid);
	SCOPED_FREE char *mapped = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, start,
					     start + load_u64(record + SIZE_AT));
	SCOPED_FREE char *inner = xasprintf("/proc/%d/root%s", pid, path);

	if (has_inode(inner, inode))
		return NULL;
	return has_inode(program, inode) ? xstrdup(program) :
	       has_inode(mapped, inode)	 ? xstrdup(mapped) :
					   NULL;
}

static void keep(struct binaries *binaries, const char *path, const struct build_id *id)
{
	struct error ignored;
	struct stat status;

	if (!binaries->keeps_copies || strstr(path, HEAP_TRACKER_FILE_NAME) || stat(path, &status))
		return;
	int fd = status.st_size > PROMPT_COPY_BYTES ? file_open_regular(path, &ignored) : -1;

	if (fd < 0)
		build_cache_keep(path, id);
	else
		ARRAY_PUSH(&binaries->held,
			   (struct held_binary){ fd, intern_text(&binaries->paths, path), *id });
}

static void examine(struct binaries *binaries, const uint8_t *record, const char *path,
		    struct build_id *id)
{
	SCOPED_FREE char *link = find_unlinked(record, path);
	SCOPED(elf_file) file = { 0 };

	if (link && elf_file_open(&file, link))
		*id = file.build_id;
	else if (!build_cache_identify(load_u32(record + PID_AT), path, id))
		id->size = 0;
	if (id->size)
		keep(binaries, link ? link : path, id);
}

static const struct build_id *identify(struct binaries *binaries, const uint8_t *record,
				       const char *path)
{
	struct known_file wanted = { { (uintptr_t)path, load_u64(record + IDENTITY_AT),
				       load_u64(record + INODE_AT) } };
	struct known_file *file = HASH_INSERT(&binaries->files, struct known_file, &wanted.key);

	if (!file->examined)
		examine(binaries, record, path, &file->id);
	file->examined = true;
	return &file->id;
}

static void embed(uint8_t *record, const struct build_id *id)
{
	struct perf_event_header header;

	memcpy(&header, record, sizeof(header));
	header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	memcpy(record, &header, sizeof(header));
	memset(record + IDENTITY_AT, 0, IDENTITY_SIZE);
	record[IDENTITY_AT] = id->size;
	memcpy(record + IDENTITY_AT + 4, id->bytes, id->size);
}

static void add_first_build(struct binaries *binaries, const char *path, const struct build_id *id)
{
	uint64_t key = (uintptr_t)path;

	HASH_INSERT(&binaries->first_builds, struct first_build, &key)->id = *id;
	ARRAY_PUSH(&binaries->found.build_ids, (struct named_build_id){ path, *id });
}

void binaries_note_mapping(struct binaries *binaries, uint8_t *record, size_t size)
{
	struct cursor in = cursor_of(record, size, false);

	cursor_bytes(&in, PATH_AT);
	const char *name = cursor_string(&in);

	if (name[0] != '/' || name[1] == '/')
		return;
	const char *path = intern_text(&binaries->paths, name);
	uint64_t key = (uintptr_t)path;
	const struct first_build *first =
		HASH_FIND(&binaries->first_builds, struct first_build, &key);

	if (!first && !(load_u32(record + PROT_AT) & PROT_EXEC))
		return;
	const struct build_id *id = identify(binaries, record, path);

	if (id->size && !first)
		add_first_build(binaries, path, id);
	else if (id->size && !build_id_equal(id, &first->id))
		embed(record, id);
}

void binaries_note_kernel(struct binaries *binaries)
{
	struct named_build_id kernel = { .path = "[kernel.kallsyms]", .kernel = true };

	ARRAY_FOR_EACH(named, &binaries->found.build_ids)
		if (named->kernel && !strcmp(named->path, kernel.path))
			return;
	if (build_id_of_running_kernel(&kernel.id))
		ARRAY_PUSH(&binaries->found.build_ids, kernel);
}

void binaries_describe(const struct binaries *binaries, struct writer *writer)
{
	writer_set_features(writer, &binaries->found);
}

/* By its own path where that still holds, since the cache tells the system's binaries by it. */
void binaries_keep_rest(struct binaries *binaries)
{
	ARRAY_FOR_EACH(held, &binaries->held) {
		SCOPED_FREE char *link = xasprintf("/proc/self/fd/%d", held->fd);

		build_cache_keep(file_is_same(held->path, link) ? held->path : link, &held->id);
		close(held->fd);
	}
	binaries->held.count = 0;
}

void binaries_fini(struct binaries *binaries)
{
	ARRAY_FOR_EACH(held, &binaries->held)
		close(held->fd);
	ARRAY_FREE(&binaries->held);
	ARRAY_FREE(&binaries->found.build_ids);
	hash_table_fini(&binaries->files);
	hash_table_fini(&binaries->first_builds);
	intern_fini(&binaries->paths);
}
