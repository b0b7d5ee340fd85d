// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/amount_setters.h"

#include <ctype.h>
#include <math.h>

#include "util/base/scoped.h"
#include "util/record/request.h"

static const uint64_t largest_buffer = 1 << 30;

struct amount_unit {
	const char *suffix; /* NULL ends a list */
	double factor;
};

static bool parse_amount(const char *text, const struct amount_unit *units, double *amount)
{
	char *suffix;

	*amount = strtod(text, &suffix);
	while (units->suffix && strcasecmp(units->suffix, suffix + strspn(suffix, " ")) != 0)
		units++;
	*amount *= units->factor;
	return (isdigit((unsigned char)*text) || *text == '.') && suffix != text && units->suffix;
}

static bool set_time(uint64_t *field, const char *value, double bare_ns, struct error *err)
{
	const struct amount_unit units[] = { { "", bare_ns }, { "ns", 1 },  { "us", 1e3 },
					     { "ms", 1e6 },   { "s", 1e9 }, { "m", 60e9 },
					     { "h", 3600e9 }, { 0 } };
	double ns;

	if (!parse_amount(value, units, &ns) || ns > 1e18)
		return error_set(err, "'%s' is not a time such as 500ms, 2.5s or 10m", value);
	*field = llround(ns);
	return true;
}

bool option_set_milliseconds(void *field, const char *value, struct error *err)
{
	return set_time(field, value, 1e6, err);
}

static bool set_duration(uint64_t *field, const char *value, double bare_ns, struct error *err)
{
	return set_time(field, value, bare_ns, err) &&
	       (*field || error_set(err, "the duration must be more than 0"));
}

bool option_set_seconds(void *field, const char *value, struct error *err)
{
	return set_duration(field, value, 1e9, err);
}

bool option_set_nanoseconds(void *field, const char *value, struct error *err)
{
	return set_duration(field, value, 1, err);
}

bool option_set_percentage(void *field, const char *value, struct error *err)
{
	char *end;
	double percent = strtod(value, &end);

	*(double *)field = percent / 100;
	if (end == value || end[*end == '%'] || !(percent >= 0 && percent <= 100))
		return error_set(err, "'%s' is not a percentage from 0 to 100", value);
	return true;
}

/* Rounded up to a power of two, as the kernel needs. Nothing leaves the default. */
static bool parse_buffer_size(uint64_t *size, const char *text, struct error *err)
{
	const struct amount_unit units[] = { { "", sysconf(_SC_PAGESIZE) },
					     { "B", 1 },
					     { "K", 1 << 10 },
					     { "M", 1 << 20 },
					     { "G", 1 << 30 },
					     { 0 } };
	double bytes;

	if (!text || !*text)
		return true;
	if (!parse_amount(text, units, &bytes) || bytes < 1 || bytes > largest_buffer)
		return error_set(err, "'%s' is not a count of pages or a size such as 4M, up to 1G",
				 text);
	for (*size = 1; *size < bytes;)
		*size *= 2;
	return true;
}

bool option_set_buffer_sizes(void *field, const char *value, struct error *err)
{
	struct buffer_sizes *sizes = field;
	SCOPED_FREE char *copy = xstrdup(value);
	char *aux = copy;

	return parse_buffer_size(&sizes->data_bytes, strsep(&aux, ","), err) &&
	       parse_buffer_size(&sizes->aux_bytes, aux, err);
}
