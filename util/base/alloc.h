// SPDX-License-Identifier: GPL-2.0-only
/* Allocation that cannot fail: exhausted memory ends the program with status 1. Thread-safe. */
#pragma once

#include <stdarg.h>
#include <stdlib.h>

#include "util/base/macros.h"

#define NEVER_NULL __attribute__((returns_nonnull))

void *xmalloc(size_t size) NEVER_NULL;
void *xcalloc(size_t count, size_t size) NEVER_NULL;
void *xreallocarray(void *memory, size_t count, size_t size) NEVER_NULL;
char *xstrdup(const char *text) NEVER_NULL;
char *xstrndup(const char *text, size_t length) NEVER_NULL;
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) NEVER_NULL;
char *xvasprintf(const char *format, va_list args) PRINTF_LIKE(1, 0) NEVER_NULL;

/* For a library that returns NULL when it has no memory. */
void *alloc_checked(void *memory) NEVER_NULL;

/* @hook runs before the last message, to restore the terminal. NULL removes it. */
void alloc_on_exhaustion(void (*hook)(void));
