// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/phrases.h"

#include <inttypes.h>

#include "ui/format/glyph.h"
#include "util/base/id_set.h"
#include "util/base/scoped.h"

/* NULL for prose such as "RAM (1 hop)", for operator<, and for Rust's <T as Trait>::f. */
static char *without_arguments(const char *name, struct arena *arena)
{
	static const char nameless[] = "(anonymous namespace)::";
	const char *bracket = strpbrk(name, "(<");
	SCOPED(buffer) text = { 0 };
	int depth = 0;

	if (*name == '<' || (bracket && bracket > name && bracket[-1] == ' '))
		return NULL;
	for (const char *at = name; *at && depth >= 0; at++) {
		if (!strncmp(at, nameless, strlen(nameless))) {
			at += strlen(nameless) - 1;
			continue;
		}
		depth -= *at == ')' || (*at == '>' && (at == name || at[-1] != '-'));
		if (!depth)
			buffer_add_u8(&text, *at);
		depth += *at == '(' || *at == '<';
	}
	return depth ? NULL : arena_strdup(arena, buffer_text(&text));
}

static bool drop_outer_scope(char *name)
{
	char *end = strstr(name, "::"), *start = end;

	if (!end)
		return false;
	while (start > name && start[-1] != ' ')
		start--;
	memmove(start, end + 2, strlen(end + 2) + 1);
	return true;
}

const char *words_count(struct arena *arena, uint64_t count, const char *noun)
{
	return arena_printf(arena, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *words_share(struct arena *arena, double share)
{
	if (share > 0 && share < 0.001)
		return "<0.1%";
	return arena_printf(arena, "%.*f%%", share > 0 && share < 0.0995, 100 * share);
}

const char *words_ids(struct arena *arena, struct id_list list)
{
	SCOPED(buffer) text = { 0 };

	id_list_format(&text, list.ids, list.count);
	return arena_strdup(arena, buffer_text(&text));
}

const char *words_latency(struct arena *arena, struct latency_summary latency)
{
	return arena_printf(arena, "median %u, p90 %u, p99 %u, longest %u cycles", latency.p50,
			    latency.p90, latency.p99, latency.max);
}

const char *words_short_name(struct arena *arena, const char *name, unsigned width)
{
	if (text_width(name) <= width)
		return name;
	char *shorter = without_arguments(name, arena);

	while (shorter && text_width(shorter) > width && drop_outer_scope(shorter))
		;
	return shorter ? shorter : name;
}

const char *words_duration(struct arena *arena, double ns)
{
	if (ns >= 1e9)
		return arena_printf(arena, "%.*f s", ns < 1e11 ? 2 : 0, ns / 1e9);
	return arena_printf(arena, "%.*f ms", ns < 1e7 ? 3 : 0, ns / 1e6);
}

const char *words_tail(struct arena *arena, const char *name, unsigned width)
{
	if (text_width(name) <= width)
		return name;
	while (*name && text_width(name) + 2 > width)
		name += glyph_at(name).size;
	return arena_printf(arena, "..%s", name);
}
