// SPDX-License-Identifier: GPL-2.0-only
/*
 * Why something failed. A function that can fail returns false and fills one; only cmd/ prints it.
 * Texts start in lower case and have no full stop.
 */
#pragma once

#include <stdbool.h>

#include "util/base/macros.h"

struct error {
	char text[768];
	char remedy[768]; /* empty if none is known */
	int errnum; /* 0 unless a system call failed */
	bool usage; /* the command line is at fault: exit status 2 */
};

void error_fill(struct error *err, int errnum, bool usage, const char *format, ...)
	PRINTF_LIKE(4, 5);
void error_fill_remedy(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_fill_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_failed(void)
{
	return false;
}

/* All yield false, for `return error_set(...)`. They are macros so that analysers see that. */
#define error_set(err, ...) (error_fill((err), 0, false, __VA_ARGS__), error_failed())
#define error_usage(err, ...) (error_fill((err), 0, true, __VA_ARGS__), error_failed())
/* Appends ": " and the text of @errnum. */
#define error_system(err, errnum, ...) \
	(error_fill((err), (errnum), false, __VA_ARGS__), error_failed())
/* These two add to an error that is already set: what to do, and where it happened. */
#define error_remedy(err, ...) (error_fill_remedy((err), __VA_ARGS__), error_failed())
#define error_prefix(err, ...) (error_fill_prefix((err), __VA_ARGS__), error_failed())
