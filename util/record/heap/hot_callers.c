// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/heap/hot_callers.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/base/scoped.h"
#include "util/heap/wrappers.h"
#include "util/symbol/symbol_file.h"

enum {
	STACKS_BEFORE_JUDGING = 64,
	MAX_CALLERS = 1 << 17,
	MAX_BINARIES = 64,
};

struct seen_caller {
	struct caller_key {
		uint64_t image, address;
	} key;
	uint32_t stacks;
	bool suffices;
};

/* Returns the path of the file that @pid has mapped at @address, to free; or NULL. */
static char *find_file(int32_t pid, uint64_t address, uint64_t *file_offset)
{
	SCOPED_FREE char *maps = xasprintf("/proc/%d/maps", pid);
	SCOPED_FREE char *row = NULL;
	FILE *in = fopen(maps, "re");
	char *path = NULL;

	for (size_t room = 0; in && !path && getline(&row, &room, in) > 0;) {
		uint64_t start, end, offset;
		const char *name = strchr(row, '/');

		if (name &&
		    sscanf(row, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64, &start, &end, &offset) ==
			    3 &&
		    start <= address && address < end) {
			*file_offset = address - start + offset;
			path = xstrndup(name, strcspn(name, "\n"));
		}
	}
	if (in)
		fclose(in);
	return path;
}

static void close_binaries(struct hot_callers *callers)
{
	ARRAY_FOR_EACH(binary, &callers->binaries) {
		symbol_file_close(binary->symbols);
		free(binary->path);
	}
	ARRAY_FREE(&callers->binaries);
}

static struct symbol_file *symbols_of(struct hot_callers *callers, const char *path)
{
	ARRAY_FOR_EACH(binary, &callers->binaries)
		if (!strcmp(binary->path, path))
			return binary->symbols;
	if (callers->binaries.count == MAX_BINARIES)
		close_binaries(callers);
	ARRAY_PUSH(&callers->binaries,
		   (struct named_binary){ xstrdup(path), symbol_file_open(path) });
	return ARRAY_LAST(&callers->binaries)->symbols;
}

/*
 * "<T as core::convert::Into<U>>::into" is the library's, and "<app::Id as core::fmt::Debug>::fmt"
 * the user's. Only the source file tells, and looking that up would take too long here.
 */
static bool is_rust_trait_method(const char *function)
{
	return function && *function == '<' && strstr(function, " as ");
}

static bool is_users_code(struct hot_callers *callers, int32_t pid, uint64_t caller)
{
	uint64_t offset;
	SCOPED_FREE char *path = find_file(pid, caller - 1, &offset);

	if (!path || wrappers_include(NULL, NULL, path))
		return false;
	const char *function = symbol_file_function(symbols_of(callers, path), offset);

	return !wrappers_include(function, NULL, path) && !wrappers_suspect(function) &&
	       !is_rust_trait_method(function);
}

/* A frame is counted only once those inside it have been judged, and found to be wrappers. */
uint64_t hot_callers_count(struct hot_callers *callers, int32_t pid, uint32_t image,
			   const uint64_t *returns, size_t depth)
{
	if (callers->seen.count >= MAX_CALLERS)
		hash_table_clear(&callers->seen);
	for (size_t i = 0; i < depth; i++) {
		struct caller_key key = { image, returns[i] };
		struct seen_caller *seen = HASH_INSERT(&callers->seen, struct seen_caller, &key);

		if (seen->stacks < STACKS_BEFORE_JUDGING) {
			if (++seen->stacks < STACKS_BEFORE_JUDGING)
				return 0;
			seen->suffices = is_users_code(callers, pid, key.address);
		}
		if (seen->suffices)
			return key.address;
	}
	return 0;
}

void hot_callers_fini(struct hot_callers *callers)
{
	close_binaries(callers);
	hash_table_fini(&callers->seen);
}
