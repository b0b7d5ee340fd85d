// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_cause(struct error *err, const char *cause)
{
	size_t used = strlen(err->text);

	if (snprintf(err->text + used, sizeof(err->text) - used, ": %s", cause) < 0)
		err->text[used] = '\0';
}

void error_fill(struct error *err, int errnum, bool usage, const char *format, ...)
{
	struct error filled = { .errnum = errnum, .usage = usage };
	va_list args;

	va_start(args, format);
	vsnprintf(filled.text, sizeof(filled.text), format, args);
	va_end(args);
	if (errnum)
		append_cause(&filled, strerror(errnum));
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
	vsnprintf(err->text, sizeof(err->text), format, args);
	va_end(args);
	append_cause(err, cause.text);
}
