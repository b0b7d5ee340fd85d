// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/standard_library.h"

#include <fnmatch.h>
#include <stddef.h>

#include "util/symbol/runtime_code.h"

static bool matches_any(const char *const *patterns, const char *text)
{
	for (; *patterns; patterns++)
		if (!fnmatch(*patterns, text, FNM_NOESCAPE))
			return true;
	return false;
}

/* A module may have a name without a dot too, so the standard packages must be listed. */
bool go_name_is_standard(const char *name)
{
	static const char *const patterns[] = {
		"[[]]*",       "string",    "runtime[./]*", "internal/*",    "sync[./]*",
		"time.*",      "context.*", "bufio.*",	    "bytes.*",	     "strings.*",
		"container/*", "math/*",    "os[./]*",	    "net[./]*",	     "log[./]*",
		"reflect.*",   "syscall.*", "expvar.*",	    "database/sql*", "crypto/*",
		"hchan<*",     "hash<*",    "bucket<*",	    "waitq<*",	     "sudog<*",
		NULL,
	};

	return matches_any(patterns, name);
}

bool variable_is_standard(const char *symbol, const char *module)
{
	/* The linker's tables, the start-up code's flags, and what the C library has copied in. */
	static const char *const symbols[] = {
		"_GLOBAL_OFFSET_TABLE_",
		"_DYNAMIC",
		"__dso_handle",
		"__TMC_END__",
		"completed.[0-9]*",
		"DW.ref.*",
		"__aarch64_*",
		"_IO_*",
		"*@GLIBC*",
		"*@CXXABI*",
		"_ZGV*",
		"_ZT[VIST]*",
		"_ZSt*",
		"_ZNSt*",
		"_ZStL*",
		"_ZN3std*",
		"_ZN4core*",
		".gomp_critical_user_*",
		"runtime.*",
		"internal/*",
		"sync.*",
		NULL,
	};

	return runtime_has_binary(module) || matches_any(symbols, symbol);
}
