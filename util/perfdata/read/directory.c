// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/directory.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>

#include "util/base/scoped.h"
#include "util/perfdata/limits.h"

enum {
	DIRECTORY_VERSION = 1
};

static int is_member(const struct dirent *entry)
{
	const char *number = entry->d_name + strlen("data.");

	return !strncmp(entry->d_name, "data.", strlen("data.")) && *number &&
	       !number[strspn(number, "0123456789")];
}

static bool list_folder(const struct opening *opening, struct member_list *members,
			struct error *err)
{
	struct perfdata *file = opening->file;
	SCOPED_FREE struct dirent **entries = NULL;
	int count = scandir(file->form.directory, &entries, is_member, versionsort);

	if (count < 0)
		return error_system(err, errno, "cannot list %s", file->form.directory);
	for (int i = 0; i < count; i++) {
		ARRAY_PUSH(&members->paths, arena_printf(&file->features.arena, "%s/%s",
							 file->form.directory, entries[i]->d_name));
		free(entries[i]);
	}
	return limit_check(count, CPU_LIMIT, "files", err);
}

/* They are numbered from 0 without gaps, so the last tells how many there were at least. */
static bool lacks_members(const struct member_list *members)
{
	return !members->paths.count || strtoull(strrchr(*ARRAY_LAST(&members->paths), '.') + 1,
						 NULL, 10) >= members->paths.count;
}

/* The user may have named the file "data" in place of its directory. */
static const char *folder_of_data_file(const struct opening *opening)
{
	const char *path = opening->options->path, *slash = strrchr(path, '/');

	if (strcmp(slash ? slash + 1 : path, "data") != 0)
		return NULL;
	return dirname(arena_strdup(&opening->file->features.arena, path));
}

static bool check_version(const struct perfdata *file, struct error *err)
{
	SCOPED(buffer) body = { 0 };

	if (!perfdata_read_feature(file, FEATURE_DIRECTORY, &body, err))
		return false;
	struct cursor in = perfdata_cursor(file, &body);
	uint64_t version = cursor_u64(&in);

	return version <= DIRECTORY_VERSION ||
	       error_set(err, "%s has directory format %" PRIu64 ", and memprof reads only %d",
			 file->name, version, DIRECTORY_VERSION);
}

bool directory_list_members(const struct opening *opening, const struct header *header,
			    struct member_list *members, struct error *err)
{
	struct perfdata *file = opening->file;
	bool announced = header_has_feature(header, FEATURE_DIRECTORY);

	if (announced && !file->form.directory)
		file->form.directory = folder_of_data_file(opening);
	if (file->form.directory &&
	    !(check_version(file, err) && list_folder(opening, members, err)))
		return false;
	if (announced && lacks_members(members))
		notes_warn(
			opening->notes,
			"%s was recorded into several files, data.0 and so on. Some are missing, "
			"and their samples with them.",
			file->name);
	return true;
}
