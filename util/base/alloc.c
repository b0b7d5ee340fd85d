// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/alloc.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void (*exhaustion_hook)(void);

void alloc_on_exhaustion(void (*hook)(void))
{
	exhaustion_hook = hook;
}

void *alloc_checked(void *memory)
{
	if (memory)
		return memory;
	if (exhaustion_hook)
		exhaustion_hook();
	fputs("memprof: out of memory\n", stderr);
	_exit(1);
}

void *xmalloc(size_t size)
{
	return alloc_checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
	return alloc_checked(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
	return alloc_checked(reallocarray(memory, count ? count : 1, size ? size : 1));
}

char *xstrdup(const char *text)
{
	return alloc_checked(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return alloc_checked(strndup(text, length));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return alloc_checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	return text;
}
