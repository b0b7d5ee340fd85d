// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/sysfs.h"

#include <ctype.h>
#include <dirent.h>

#include "util/base/file.h"
#include "util/base/id_set.h"
#include "util/base/scoped.h"

enum {
	MAX_BYTES = 64 << 20 /* /proc/kallsyms is the longest */
};

static char *rooted(const char *variable, const char *usual_root, const char *name)
{
	const char *root = getenv(variable);

	return xasprintf("%s/%s", root && *root ? root : usual_root, name);
}

static PRINTF_LIKE(1, 0) char *format_path(const char *format, va_list args)
{
	SCOPED_FREE char *name = xvasprintf(format, args);

	return rooted("SYSFS_PATH", "/sys", name);
}

/* Both free their argument. */
static char *take_text(char *path)
{
	char *text = file_read_text(path, MAX_BYTES);

	free(path);
	return text;
}

static int64_t take_number(char *text, int64_t otherwise)
{
	char *end = text;
	int64_t number = text ? strtoll(text, &end, strncmp(text, "0x", 2) ? 10 : 16) : 0;

	if (end == text)
		number = otherwise;
	free(text);
	return number;
}

char *sysfs_path(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *path = format_path(format, args);

	va_end(args);
	return path;
}

char *sysfs_text(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *path = format_path(format, args);

	va_end(args);
	return take_text(path);
}

int64_t sysfs_number(int64_t otherwise, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *path = format_path(format, args);

	va_end(args);
	return take_number(take_text(path), otherwise);
}

char *procfs_text(const char *name)
{
	return take_text(rooted("PROCFS_PATH", "/proc", name));
}

int64_t procfs_number(int64_t otherwise, const char *name)
{
	return take_number(procfs_text(name), otherwise);
}

char *procfs_field(const char *name, const char *key)
{
	SCOPED_FREE char *text = procfs_text(name);
	size_t length = strlen(key);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		if (strncmp(line, key, length) != 0)
			continue;
		line += length + strspn(line + length, " \t");
		if (*line == ':')
			return xstrdup(line + 1 + strspn(line + 1, " \t"));
	}
	return NULL;
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

void name_list_read(struct name_list *list, const char *path, const char *prefix)
{
	DIR *directory = opendir(path);

	if (!directory)
		return;
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (entry->d_name[0] != '.' && !strncmp(entry->d_name, prefix, strlen(prefix)))
			ARRAY_PUSH(&list->names, xstrdup(entry->d_name));
	closedir(directory);
	ARRAY_SORT(&list->names, compare_names);
}

void name_list_fini(struct name_list *list)
{
	ARRAY_FOR_EACH(name, &list->names)
		free(*name);
	ARRAY_FREE(&list->names);
}

void directory_numbers(struct id_set *numbers, const char *path, const char *prefix)
{
	SCOPED(name_list) list = { 0 };

	name_list_read(&list, path, prefix);
	ARRAY_FOR_EACH(name, &list.names) {
		const char *digits = *name + strlen(prefix);

		if (isdigit((unsigned char)*digits))
			id_set_add(numbers, strtol(digits, NULL, 10));
	}
}
