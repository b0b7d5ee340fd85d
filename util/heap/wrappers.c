// SPDX-License-Identifier: GPL-2.0-only
#include "util/heap/wrappers.h"

#include <fnmatch.h>
#include <string.h>

#include "util/machine/mapping.h"

static const char *const binaries[] = {
	"libc.so*",
	"libc-2.*",
	"ld-linux*",
	"ld-musl*",
	"ld64.so*",
	"libstdc++.*",
	"libc++.*",
	"libc++abi.*",
	"libstd-*.so",
	"libjemalloc*",
	"libtcmalloc*",
	"libmimalloc*",
	"libtbbmalloc*",
	HEAP_TRACKER_FILE_NAME,
	NULL,
};

static const char *const sources[] = {
	"*/include/c++/*",	"*/libstdc++-v3/*",    "/rustc/*",	     "/rust/deps/*",
	"*library/alloc/src/*", "*library/core/src/*", "*library/std/src/*", NULL,
};

static const char *const functions[] = {
	"operator new*", "std::*",	"__gnu_cxx::*",	  "__rust_*alloc*",
	"__rdl_*",	 "__rg_*",	"__rustc::*",	  "x[mc]alloc",
	"xrealloc*",	 "xzalloc",	"xstr*dup",	  "g_malloc*",
	"g_realloc*",	 "g_strdup",	"g_slice_alloc*", "k[mzc]alloc",
	"kvmalloc*",	 "__kmalloc*",	"kmalloc_*",	  "kmem_cache_*alloc*",
	"krealloc*",	 "__kvmalloc*", "__do_krealloc",  "kmemdup*",
	"kstrdup*",	 NULL,
};

/* C++ programs have namespaces of these names too, so a known source file overrules them. */
static const char *const rust_crates[] = { "alloc::*", "core::*", "hashbrown::*", NULL };

static bool matches(const char *const *patterns, const char *text)
{
	for (; text && *patterns; patterns++)
		if (!fnmatch(*patterns, text, 0))
			return true;
	return false;
}

/* Skips the return type of a C++ template and the bracket of a Rust trait implementation. */
static const char *qualified_name(const char *function)
{
	const char *name = function;
	int depth = 0;

	for (const char *at = function; *at && (depth || (*at != '(' && *at != '{')); at++) {
		if (!depth && !strncmp(at, "operator", strlen("operator")))
			break;
		depth += (*at == '<') - (*at == '>');
		if (!depth && *at == ' ')
			name = at + 1;
	}
	return name + strspn(name, "<");
}

bool wrappers_include(const char *function, const char *source, const char *binary)
{
	const char *name = function ? qualified_name(function) : NULL;
	const char *slash = binary ? strrchr(binary, '/') : NULL;

	return matches(binaries, slash ? slash + 1 : binary) || matches(sources, source) ||
	       matches(functions, name) || (!source && matches(rust_crates, name));
}

bool wrappers_suspect(const char *function)
{
	return function && strcasestr(function, "alloc");
}
