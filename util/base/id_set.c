// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/id_set.h"

#include <ctype.h>
#include <string.h>

size_t id_set_position(const struct id_set *set, int32_t id)
{
	size_t low = 0, high = set->ids.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (set->ids.items[middle] < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool id_set_has(const struct id_set *set, int32_t id)
{
	size_t at = id_set_position(set, id);

	return at < set->ids.count && set->ids.items[at] == id;
}

void id_set_add(struct id_set *set, int32_t id)
{
	size_t at = id_set_position(set, id);

	if (at < set->ids.count && set->ids.items[at] == id)
		return;
	ARRAY_RESERVE(&set->ids, set->ids.count + 1);
	memmove(&set->ids.items[at + 1], &set->ids.items[at], (set->ids.count++ - at) * sizeof(id));
	set->ids.items[at] = id;
}

struct id_list id_list_of_known(const struct id_set *set, struct arena *arena)
{
	size_t unknown = id_set_position(set, 0), count = set->ids.count - unknown;

	return (struct id_list){
		count ? arena_copy(arena, set->ids.items + unknown, count, sizeof(int32_t)) : NULL,
		count
	};
}

/* Negative if there is no number. */
static long take_number(const char **text)
{
	char *end;

	*text += strspn(*text, " ");
	if (!isdigit((unsigned char)**text))
		return -1;
	long number = strtol(*text, &end, 10);

	*text = end + strspn(end, " \n");
	return number;
}

bool id_set_parse(struct id_set *set, const char *list, int32_t limit, struct error *err)
{
	long added = 0;

	for (const char *next = list; *next; next += *next == ',') {
		long first = take_number(&next), last = first;

		if (*next == '-') {
			next++;
			last = take_number(&next);
		}
		if (first < 0 || last < first || (*next && *next != ','))
			return error_set(err, "'%s' is not a list of numbers such as 0-3,8", list);
		if (last >= limit)
			return error_set(err, "%ld is above the limit of %d", last, limit - 1);
		added += last - first + 1;
		if (added > 2L * limit)
			return error_set(err, "'%s' repeats its numbers too often", list);
		for (long id = first; id <= last; id++)
			id_set_add(set, id);
	}
	return true;
}

void id_list_format(struct buffer *out, const int32_t *ids, size_t count)
{
	for (size_t first = 0, last; first < count; first = last + 1) {
		for (last = first; last + 1 < count && ids[last + 1] - 1 == ids[last];)
			last++;
		buffer_printf(out, "%s%d", first ? "," : "", ids[first]);
		if (last > first)
			buffer_printf(out, "-%d", ids[last]);
	}
}

void id_set_fini(struct id_set *set)
{
	ARRAY_FREE(&set->ids);
}
