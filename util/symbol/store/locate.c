// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/store/locate.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <libgen.h>
#include <zlib.h>

#include "util/base/scoped.h"
#include "util/symbol/store/build_cache.h"

bool locate_at(struct file_search *search, struct elf_file *file, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	SCOPED_FREE char *path = xvasprintf(format, args);

	va_end(args);
	if (!elf_file_open(file, path))
		return false;
	if (!search->id.size || build_id_equal(&search->id, &file->build_id))
		return true;
	search->refused = file->build_id;
	search->was_refused = true;
	elf_file_fini(file);
	return false;
}

bool locate_in_cache(struct file_search *search, struct elf_file *file, const char *kind)
{
	if (!search->id.size)
		return false;
	SCOPED_FREE char *entry = build_cache_entry(&search->id);
	SCOPED_FREE char *path = build_cache_path(&search->id, kind);

	if (*search->symfs &&
	    (locate_at(search, file, "%s/%s/%s", search->symfs, entry, kind) ||
	     locate_at(search, file, "%s/.debug/%s/%s", search->symfs, entry, kind)))
		return true;
	return locate_at(search, file, "%s", path);
}

static bool download(struct file_search *search, struct elf_file *file, enum debuginfod_kind kind)
{
	SCOPED_FREE char *path = debuginfod_fetch(search->servers, kind, &search->id);

	return path && locate_at(search, file, "%s", path);
}

bool locate_image(struct file_search *search, int32_t pid, struct elf_file *file)
{
	if (locate_at(search, file, "%s%s", search->symfs, search->path))
		return true;
	/* The pid may be another process's by now, so only a build id can vouch for these. */
	if (search->id.size && pid > 0 &&
	    locate_at(search, file, "/proc/%d/root%s", pid, search->path))
		return true;
	if (*search->symfs && search->id.size &&
	    locate_at(search, file, "%s/%s", search->symfs, strrchr(search->path, '/') + 1))
		return true;
	return locate_in_cache(search, file, "elf") ||
	       download(search, file, DEBUGINFOD_EXECUTABLE);
}

const char *locate_failure(const struct file_search *search)
{
	SCOPED_FREE char *path = xasprintf("%s%s", search->symfs, search->path);

	if (search->was_refused)
		return "is not the build that was recorded";
	if (!access(path, R_OK))
		return "is not an ELF file";
	return errno == EACCES ? "may not be read by this user" : "was not found";
}

static bool in_debug_tree(struct file_search *search, const char *root, struct elf_file *file)
{
	SCOPED_FREE char *entry = build_cache_entry(&search->id);

	return search->id.size && locate_at(search, file, "%s/usr/lib/debug/%s.debug", root, entry);
}

static bool has_checksum(const struct elf_file *file, GElf_Word checksum)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(file->elf, &size);

	return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

/* The places where gdb looks for the file that .gnu_debuglink names. */
static bool by_debug_link(struct file_search *search, const char *root,
			  const struct elf_file *image, struct elf_file *file)
{
	static const char *const places[] = { "%s%s/%s", "%s%s/.debug/%s",
					      "%s/usr/lib/debug%s/%s" };
	GElf_Word checksum;
	const char *name = dwelf_elf_gnu_debuglink(image->elf, &checksum);
	SCOPED_FREE char *path = xstrdup(search->path);
	const char *folder = dirname(path);

	for (size_t i = 0; name && i < COUNT_OF(places); i++) {
		if (locate_at(search, file, places[i], root, folder, name) &&
		    file->inode != image->inode &&
		    (search->id.size || has_checksum(file, checksum)))
			return true;
		elf_file_fini(file);
	}
	return false;
}

static bool under_root(struct file_search *search, const char *root, const struct elf_file *image,
		       struct elf_file *file)
{
	return in_debug_tree(search, root, file) || by_debug_link(search, root, image, file);
}

bool locate_debug_file(struct file_search *search, int32_t pid, const struct elf_file *image,
		       struct elf_file *file)
{
	SCOPED_FREE char *process_root = xasprintf("/proc/%d/root", pid);

	return under_root(search, search->symfs, image, file) ||
	       (pid > 0 && under_root(search, process_root, image, file)) ||
	       locate_in_cache(search, file, "debug") ||
	       download(search, file, DEBUGINFOD_DEBUG_FILE);
}

bool locate_shared_debug_file(struct file_search *search, const struct elf_file *user,
			      struct elf_file *file)
{
	SCOPED_FREE char *user_path = realpath(user->path, NULL);
	bool absolute = search->path[0] == '/';

	if (absolute && locate_at(search, file, "%s%s", search->symfs, search->path))
		return true;
	if (!absolute && user_path &&
	    locate_at(search, file, "%s/%s", dirname(user_path), search->path))
		return true;
	return in_debug_tree(search, search->symfs, file) ||
	       locate_in_cache(search, file, "debug") ||
	       download(search, file, DEBUGINFOD_DEBUG_FILE);
}
