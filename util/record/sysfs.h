// SPDX-License-Identifier: GPL-2.0-only
/*
 * The small files in which the kernel describes the machine. Paths are relative to /sys or /proc,
 * which SYSFS_PATH and PROCFS_PATH relocate. Texts lose their trailing white space, are for the
 * caller to free, and are NULL where the file cannot be read.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/base/array.h"

char *sysfs_path(const char *format, ...) PRINTF_LIKE(1, 2) NEVER_NULL;
char *sysfs_text(const char *format, ...) PRINTF_LIKE(1, 2);
/* Decimal, or hexadecimal after 0x. @otherwise stands in for a file without a number. */
int64_t sysfs_number(int64_t otherwise, const char *format, ...) PRINTF_LIKE(2, 3);

char *procfs_text(const char *name);
int64_t procfs_number(int64_t otherwise, const char *name);
/* The value in the first line of the form "@key: value". */
char *procfs_field(const char *name, const char *key);

struct name_list {
	ARRAY(char *) names;
};

/* Adds the entries of the directory @path, anywhere, that start with @prefix; "a2" before "a10". */
void name_list_read(struct name_list *list, const char *path, const char *prefix);
void name_list_fini(struct name_list *list);

struct id_set;

/* Adds N for each entry of the directory @path whose name is @prefix and the number N. */
void directory_numbers(struct id_set *numbers, const char *path, const char *prefix);
