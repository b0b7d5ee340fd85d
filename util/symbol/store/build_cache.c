// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/store/build_cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/symbol/elf_file.h"

enum {
	MAX_KEPT_BYTES = 256 << 20
};

char *build_cache_entry(const struct build_id *id)
{
	struct build_id_text text = build_id_text(id);

	return xasprintf(".build-id/%.2s/%s", text.hex, text.hex + 2);
}

char *build_cache_path(const struct build_id *id, const char *kind)
{
	const char *folder = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
	SCOPED_FREE char *entry = build_cache_entry(id);

	if (folder && *folder)
		return xasprintf("%s/%s/%s", folder, entry, kind);
	return xasprintf("%s/.debug/%s/%s", home && *home ? home : "/nonexistent", entry, kind);
}

static void make_parents(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0755);
	}
}

/* A failure costs only names, and the report then says which file it misses. */
static void keep(const struct elf_file *file)
{
	SCOPED_FREE char *path = build_cache_path(&file->build_id, "elf");
	SCOPED_FREE char *draft = xasprintf("%s.XXXXXX", path);
	struct stat kept;
	size_t size;
	const char *bytes = elf_rawfile(file->elf, &size);

	/* A stripped binary has the build id of the whole one, which then takes its place. */
	if (!bytes || (!stat(path, &kept) && (uint64_t)kept.st_size >= size))
		return;
	make_parents(path);
	SCOPED_CLOSE int fd = mkostemp(draft, O_CLOEXEC);
	const struct timespec modified = { file->modified, file->modified_ns };
	const struct timespec times[] = { modified, modified };

	if (fd >= 0 &&
	    (!file_write_all(fd, bytes, size) || futimens(fd, times) || rename(draft, path)))
		unlink(draft);
}

bool build_cache_identify(int32_t pid, const char *path, struct build_id *id)
{
	SCOPED_FREE char *inner_path = xasprintf("/proc/%d/root%s", pid, path);
	SCOPED(elf_file) inner = { 0 };
	SCOPED(elf_file) outer = { 0 };

	elf_file_open(&outer, path);
	*id = elf_file_open(&inner, inner_path) ? inner.build_id : outer.build_id;
	if (inner.build_id.size && !build_id_equal(&inner.build_id, &outer.build_id))
		keep(&inner);
	return id->size;
}

static bool is_system_path(const char *path)
{
	static const char *const folders[] = { "/usr/lib", "/usr/bin/", "/usr/sbin/",
					       "/lib",	   "/bin/",	"/sbin/" };

	for (size_t i = 0; i < COUNT_OF(folders); i++)
		if (!strncmp(path, folders[i], strlen(folders[i])))
			return true;
	return false;
}

void build_cache_keep(const char *path, const struct build_id *id)
{
	SCOPED(elf_file) file = { 0 };
	size_t size;

	if (!is_system_path(path) && elf_file_open(&file, path) &&
	    build_id_equal(id, &file.build_id) && elf_rawfile(file.elf, &size) &&
	    size <= MAX_KEPT_BYTES)
		keep(&file);
}
