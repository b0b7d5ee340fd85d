// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/base/alloc.h"
#include "util/base/scoped.h"

enum {
	KEPT_START = 128,
};

/* The cause is at the end, so what does not fit is left out of the middle. */
static void set_text(struct error *err, const char *cause, const char *format, va_list args)
{
	SCOPED_FREE char *start = xvasprintf(format, args);
	SCOPED_FREE char *text = cause ? xasprintf("%s: %s", start, cause) : xstrdup(start);
	size_t length = strlen(text), kept_end = sizeof(err->text) - KEPT_START - sizeof("...");

	if (length < sizeof(err->text))
		memcpy(err->text, text, length + 1);
	else
		snprintf(err->text, sizeof(err->text), "%.*s...%.*s", KEPT_START, text,
			 (int)kept_end, text + length - kept_end);
}

void error_fill(struct error *err, int errnum, bool usage, const char *format, ...)
{
	struct error filled = { .errnum = errnum, .usage = usage };
	va_list args;

	va_start(args, format);
	set_text(&filled, errnum ? strerror(errnum) : NULL, format, args);
	va_end(args);
	*err = filled;
}

void error_fill_remedy(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(err->remedy, sizeof(err->remedy), format, args);
	va_end(args);
}

void error_fill_prefix(struct error *err, const char *format, ...)
{
	struct error cause = *err;
	va_list args;

	va_start(args, format);
	set_text(err, cause.text, format, args);
	va_end(args);
}
