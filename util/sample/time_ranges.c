// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/time_ranges.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "util/machine/timeline.h"

#define SPACES " \t"
#define DIGITS "0123456789"

enum {
	BILLION = 1000000000
};

static bool take_letter(const char **text, char letter)
{
	*text += strspn(*text, SPACES);
	if (**text != letter)
		return false;
	++*text;
	*text += strspn(*text, SPACES);
	return true;
}

/* Reads a decimal with up to nine places, in billionths. Leaves @text alone on failure. */
static bool take_decimal(const char **text, uint64_t *billionths)
{
	const char *next = *text;
	uint64_t value = 0;

	for (; isdigit((unsigned char)*next); next++) {
		value = 10 * value + (*next - '0');
		if (value >= UINT64_MAX / BILLION)
			return false;
	}
	value *= BILLION;
	if (*next == '.')
		for (uint64_t unit = BILLION / 10; isdigit((unsigned char)*++next); unit /= 10) {
			if (!unit)
				return false;
			value += unit * (*next - '0');
		}
	if (strcspn(*text, DIGITS) >= (size_t)(next - *text))
		return false;
	*billionths = value;
	*text = next;
	return true;
}

static bool take_percentage(const char **text, double *part)
{
	uint64_t billionths;

	if (!take_decimal(text, &billionths) || !take_letter(text, '%'))
		return false;
	*part = (double)billionths / BILLION / 100;
	return true;
}

static bool take_relative(const char **text, struct time_range *range)
{
	uint64_t slice = BILLION;
	double part;

	range->relative = true;
	if (!take_percentage(text, &part))
		return false;
	if (take_letter(text, '-')) {
		range->from = part;
		return take_percentage(text, &range->until);
	}
	if (take_letter(text, '/') && (!take_decimal(text, &slice) || slice % BILLION))
		return false;
	slice /= BILLION;
	range->until = part * slice;
	range->from = range->until - part;
	return true;
}

static bool take_absolute(const char **text, struct time_range *range)
{
	uint64_t last_ns;

	range->last_ns = TIME_UNKNOWN - 1;
	take_decimal(text, &range->first_ns);
	if (!take_letter(text, ','))
		return false;
	const char *after = *text;

	/* In "1, 5,6" the first range has no end. As in perf, neither has one that ends at 0. */
	if (!take_decimal(&after, &last_ns) || (after[0] == ',' && isspace((*text)[-1])))
		return true;
	*text = after;
	range->last_ns = last_ns ? last_ns : range->last_ns;
	return !*after || isspace((unsigned char)*after);
}

static bool check_range(const struct time_range *range, const char *text, struct error *err)
{
	static const double rounding = 1e-12;

	if (range->from < 0 || range->until > 1 + rounding)
		return error_set(err, "'%s' reaches outside 0%% to 100%%", text);
	if (range->relative ? range->until <= range->from : range->last_ns < range->first_ns)
		return error_set(err, "a range of '%s' ends before it starts", text);
	return true;
}

bool time_ranges_parse(struct time_ranges *ranges, const char *text, struct error *err)
{
	bool relative = strchr(text, '%');
	const char *next = text + strspn(text, SPACES);

	do {
		struct time_range range = { 0 };

		if (!(relative ? take_relative : take_absolute)(&next, &range)) {
			error_set(err, "'%s' is not a list of time ranges", text);
			return error_remedy(err, "write START,STOP in seconds with up to nine "
						 "places, or a part such as 10%%/2 or 30%%-40%%");
		}
		if (!check_range(&range, text, err))
			return false;
		ARRAY_PUSH(&ranges->list, range);
		next += strspn(next, relative ? SPACES "," : SPACES);
	} while (*next);
	return true;
}

static uint64_t time_at(double part, uint64_t first_ns, uint64_t last_ns)
{
	double span = last_ns - first_ns, offset = round(part * span);

	return offset >= span ? last_ns : first_ns + (uint64_t)offset;
}

void time_ranges_anchor(struct time_ranges *ranges, uint64_t first_ns, uint64_t last_ns)
{
	ARRAY_FOR_EACH(range, &ranges->list) {
		if (!range->relative)
			continue;
		range->first_ns = time_at(range->from, first_ns, last_ns);
		range->last_ns = time_at(range->until, first_ns, last_ns);
		/* So that no sample is in two neighbouring slices. */
		if (range->last_ns > range->first_ns && range->last_ns != last_ns)
			range->last_ns--;
	}
}

void time_ranges_fini(struct time_ranges *ranges)
{
	ARRAY_FREE(&ranges->list);
}
