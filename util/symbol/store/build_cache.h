// SPDX-License-Identifier: GPL-2.0-only
/* perf's build-id cache: $PERF_BUILDID_DIR, else ~/.debug. It keeps binaries for later reports. */
#pragma once

#include "util/symbol/build_id.h"

/* ".build-id/ab/cdef...", to free. */
char *build_cache_entry(const struct build_id *id);

/* Where the cache would keep @kind ("elf", "debug", "vdso", "kallsyms") of @id, to free. */
char *build_cache_path(const struct build_id *id, const char *kind);

/*
 * For a recorder: the build id of the file that process @pid knows as @path. Ask while the process
 * lives. A file that only its mount namespace can see is copied to the cache, so that a report
 * finds it after the container has gone. @pid may be -1.
 */
bool build_cache_identify(int32_t pid, const char *path, struct build_id *id);

/*
 * Copies the file at @path to the cache if it is still the build @id, so that a recording keeps its
 * names after a rebuild. The system's own binaries, and those over 256 MiB, are left out.
 */
void build_cache_keep(const char *path, const struct build_id *id);
