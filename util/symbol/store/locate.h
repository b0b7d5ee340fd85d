// SPDX-License-Identifier: GPL-2.0-only
/* Where a recording's files are on this machine. A file of another build is never accepted. */
#pragma once

#include "util/symbol/elf_file.h"
#include "util/symbol/store/debuginfod.h"

struct file_search {
	const char *symfs; /* "" for the real root */
	const char *path; /* as recorded */
	struct build_id id; /* if unknown, the file at @path is taken on trust */
	struct debuginfod *servers; /* or NULL, to ask none */
	struct build_id refused; /* set to the id of a file that was found, but is another build */
	bool was_refused;
};

/* Opens the file at the formatted path, if it is the wanted build. */
bool locate_at(struct file_search *search, struct elf_file *file, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* In perf's build-id cache, under --symfs or the user's own. @kind is as for build_cache_path(). */
bool locate_in_cache(struct file_search *search, struct elf_file *file, const char *kind);

/* The binary itself. @pid is a process on this machine that may still have it mapped, or -1. */
bool locate_image(struct file_search *search, int32_t pid, struct elf_file *file);

/* Why locate_image() failed, to follow the file's name: "was not found". */
const char *locate_failure(const struct file_search *search);

/* The separate debug file of @image, which was recorded as search->path. */
bool locate_debug_file(struct file_search *search, int32_t pid, const struct elf_file *image,
		       struct elf_file *file);

/* The file that dwz made, which @user calls search->path. */
bool locate_shared_debug_file(struct file_search *search, const struct elf_file *user,
			      struct elf_file *file);
