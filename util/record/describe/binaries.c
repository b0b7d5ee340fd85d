// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/describe/binaries.h"

#include <sys/mman.h>

#include "util/machine/mapping.h"
#include "util/perfdata/write/write_features.h"
#include "util/symbol/store/build_cache.h"

/* Offsets in an MMAP2 record. */
enum {
	PID_AT = 8,
	IDENTITY_AT = 40, /* the device and inode, or else the build id */
	IDENTITY_SIZE = 24,
	PROT_AT = 64,
	PATH_AT = 72,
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

static const struct build_id *identify(struct binaries *binaries, const uint8_t *record,
				       const char *path)
{
	struct known_file wanted = { { (uintptr_t)path, load_u64(record + IDENTITY_AT),
				       load_u64(record + IDENTITY_AT + 8) } };
	struct known_file *file = HASH_INSERT(&binaries->files, struct known_file, &wanted.key);

	if (!file->examined && !build_cache_identify(load_u32(record + PID_AT), path, &file->id))
		file->id.size = 0;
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

	if (build_id_of_running_kernel(&kernel.id))
		ARRAY_PUSH(&binaries->found.build_ids, kernel);
}

void binaries_describe(const struct binaries *binaries, struct writer *writer)
{
	writer_set_features(writer, &binaries->found);
}

void binaries_keep(const struct binaries *binaries)
{
	ARRAY_FOR_EACH(named, &binaries->found.build_ids)
		if (!named->kernel && !strstr(named->path, HEAP_TRACKER_FILE_NAME))
			build_cache_keep(named->path, &named->id);
}

void binaries_fini(struct binaries *binaries)
{
	ARRAY_FREE(&binaries->found.build_ids);
	hash_table_fini(&binaries->files);
	hash_table_fini(&binaries->first_builds);
	intern_fini(&binaries->paths);
}
