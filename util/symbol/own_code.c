// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/own_code.h"

#include <fnmatch.h>

#include "util/symbol/runtime_code.h"

enum {
	MAX_INLINED = 64,
};

/* Not their subfolders, where programs keep their own libraries and plug-ins. */
static const char *const system_libraries[] = {
	"/lib/*.so*",
	"/lib64/*.so*",
	"/lib/*-linux-*/*.so*",
	NULL,
};

/* The C library and the compilers' helpers, where they are linked statically. */
static const char *const static_functions[] = {
	"__aarch64_*", "__GI_*",       "__libc_*", "__lll_*",
	"__pthread_*", "___pthread_*", "*@plt",	   NULL,
};

/* A program may define these itself, so they count only where no source is known. */
static const char *const static_functions_without_source[] = {
	"__*",
	"_IO_*",
	"_dl_*",
	"_int_*",
	"_mid_memalign",
	"_start",
	"_gfortran*",
	"_Unwind_*",
	"GOMP_*",
	"gomp_*",
	"omp_*",
	"pthread_*",
	"sem_post",
	"sem_*wait",
	"start_thread",
	"clone",
	"clone3",
	"malloc",
	"malloc_consolidate",
	"calloc",
	"realloc",
	"free",
	"cfree",
	"aligned_alloc",
	"posix_memalign",
	"unlink_chunk*",
	"memcpy",
	"memmove",
	"memset",
	"memcmp",
	"rand",
	"random",
	"random_r",
	NULL,
};

bool own_code_is_system_library(const char *path)
{
	const char *rest = strncmp(path, "/usr/", strlen("/usr/")) ? path : path + strlen("/usr");

	for (const char *const *pattern = system_libraries; *pattern; pattern++)
		if (!fnmatch(*pattern, rest, FNM_PATHNAME))
			return true;
	return runtime_has_binary(path);
}

bool own_code_has_function(const char *function, const char *source)
{
	/* gfortran gives a module's procedures names like __solver_MOD_step. */
	bool is_surely_own = source || (function && strstr(function, "_MOD_"));

	return !runtime_has_function(function, source) &&
	       !function_name_matches(function, static_functions) &&
	       (is_surely_own || !function_name_matches(function, static_functions_without_source));
}

bool own_code_may_be_in(const struct mapping *code)
{
	return code && code->backing->kind != BACKING_KERNEL &&
	       strcmp(code->backing->path, "[vdso]") != 0 &&
	       !own_code_is_system_library(code->backing->path);
}

bool own_code_at(struct symbols *symbols, const struct mapping *code, uint64_t addr,
		 struct source_frame *own)
{
	struct source_frame frames[MAX_INLINED];
	struct symbol symbol;

	if (!own_code_may_be_in(code))
		return false;
	size_t count = symbols_frames(symbols, code, addr, frames, MAX_INLINED);

	if (!count)
		frames[count++] = (struct source_frame){ 0 };
	/* The function that holds the code is named as everywhere else: by its symbol. */
	if (count < MAX_INLINED && symbols_find(symbols, code, addr, &symbol))
		frames[count - 1].function = symbol.name;
	for (size_t i = 0; i < count; i++) {
		struct source_frame frame = frames[i];

		/* A line may be a header's, or a macro's, though the function is the program's. */
		if (!own_code_has_function(frame.function, frame.declared_in && frame.path ?
								   frame.declared_in :
								   frame.path))
			continue;
		*own = frame;
		if (runtime_has_function(NULL, frame.path))
			own->path = NULL;
		return true;
	}
	return false;
}
