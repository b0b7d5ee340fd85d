// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/store/source_file.h"

#include <sys/stat.h>

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/symbol/placement.h"

enum {
	MAX_SOURCE_BYTES = 16 << 20
};

static bool is_source_name(const char *path)
{
	static const char *const suffixes[] = {
		".c",	".h",	".cc",	".cpp", ".cxx", ".c++", ".hh",	".hpp", ".hxx",
		".h++", ".tcc", ".inl", ".ipp", ".tpp", ".inc", ".def", ".cu",	".rs",
		".s",	".go",	".zig", ".d",	".f",	".f90", ".l",	".y",	".cppm",
	};
	const char *suffix = strrchr(basename(path), '.');

	/* The headers of the C++ library have none. */
	if (!suffix)
		return strstr(path, "/include/c++/");
	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		if (!strcasecmp(suffix, suffixes[i]))
			return true;
	return false;
}

static char *real_path(const char *symfs, const char *path)
{
	SCOPED_FREE char *inner = xasprintf("%s/%s", symfs, path);
	char *found = *symfs ? realpath(inner, NULL) : NULL;

	return found ? found : realpath(path, NULL);
}

void source_file_init(struct source_file *file, struct symbols *symbols,
		      const struct mapping *mapping, const char *path)
{
	struct placements *placements = symbols_placements(symbols);
	const struct binary *binary = placements_find(placements, mapping).binary;
	SCOPED_FREE char *real = real_path(placements->context.options.symfs, path);
	struct stat status;

	*file = (struct source_file){ 0 };
	if (!real || stat(real, &status))
		file->problem = "was not found";
	else if (!S_ISREG(status.st_mode) || !is_source_name(real))
		file->problem = "is not a source file";
	else if (status.st_size > MAX_SOURCE_BYTES)
		file->problem = "is too large to show";
	else if (!(file->text = file_read_text(real, status.st_size)))
		file->problem = "cannot be read";
	else
		file->is_newer = binary && status.st_mtime > binary->image.modified;
}

void source_file_fini(struct source_file *file)
{
	free(file->text);
}
