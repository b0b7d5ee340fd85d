// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/demangle.h"

/* Keeps out libiberty.h, which has an xmalloc() of its own. */
#define LIBIBERTY_H
#include <libiberty/ansidecl.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdbool.h>
#include <string.h>

/* Back-references let a short name stand for gigabytes, so the output is bounded. */
struct demangled {
	char text[16384];
	size_t length;
	jmp_buf too_long;
};

typedef int demangler(const char *name, int options, demangle_callbackref append, void *context);

static void append(const char *text, size_t length, void *context)
{
	struct demangled *out = context;

	if (length > sizeof(out->text) - out->length)
		longjmp(out->too_long, 1);
	memcpy(out->text + out->length, text, length);
	out->length += length;
}

static bool try_demangler(demangler *run, const char *name, struct demangled *out)
{
	out->length = 0;
	if (setjmp(out->too_long))
		return false;
	return run(name, DMGL_NO_OPTS, append, out);
}

const char *demangle(const char *name, struct arena *arena)
{
	struct demangled out;

	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
		return name;
	/* Legacy Rust names are valid C++ names too, so Rust goes first. */
	if (try_demangler(rust_demangle_callback, name, &out) ||
	    try_demangler(cplus_demangle_v3_callback, name, &out))
		return arena_strndup(arena, out.text, out.length);
	return name;
}
