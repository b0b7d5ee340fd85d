// SPDX-License-Identifier: GPL-2.0-only
#include "util/heap/wrappers.h"

#include <string.h>

#include "util/symbol/runtime_code.h"

static const char *const allocators[] = {
	"x[mc]alloc",	      "xrealloc*",  "xzalloc",	   "xstr*dup",
	"g_malloc*",	      "g_realloc*", "g_strdup",	   "g_slice_alloc*",
	"k[mzc]alloc",	      "kvmalloc*",  "__kmalloc*",  "kmalloc_*",
	"kmem_cache_*alloc*", "krealloc*",  "__kvmalloc*", "__do_krealloc",
	"kmemdup*",	      "kstrdup*",   NULL,
};

bool wrappers_include(const char *function, const char *source, const char *binary)
{
	return runtime_has_binary(binary) || runtime_has_function(function, source) ||
	       function_name_matches(function, allocators);
}

bool wrappers_suspect(const char *function)
{
	return function && strcasestr(function, "alloc");
}
