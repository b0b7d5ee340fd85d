// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/exemptions.h"

#include <fnmatch.h>

#include "util/analysis/naming/line_access.h"
#include "util/base/scoped.h"

/* Also "stats" for "struct stats", "server.c" for "server.c:20" and "add" for "add(int)". */
static bool matches(const char *glob, const char *name)
{
	static const char *const forms[] = { "%s", "struct %s", "union %s", "%s:[0-9]*", "%s(*" };

	for (size_t i = 0; name && i < COUNT_OF(forms); i++) {
		SCOPED_FREE char *form = xasprintf(forms[i], glob);

		if (!fnmatch(form, name, 0))
			return true;
	}
	return false;
}

static bool matches_access(const char *glob, const struct line_detail *detail, size_t position)
{
	static const struct line_object no_object;
	const struct line_access *access = &detail->accesses[position];
	const struct line_object *known = access_place(detail, position)->object;
	const struct line_object *object = known ? known : &no_object;
	const char *names[] = { access->data,		access->symbol,	     access->inlined,
				access->srcline,	access->module,	     object->name,
				object->type,		object->declared_at, object->alloc_site,
				object->alloc_function, access->own.symbol,  access->own.srcline };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (matches(glob, names[i]))
			return true;
	return false;
}

static bool matches_line(const char *pattern, const struct line_detail *detail)
{
	SCOPED(buffer) glob = { 0 };

	for (const char *at = pattern; *at; at++)
		buffer_printf(&glob, "%s%c", *at == '[' || *at == '\\' ? "\\" : "", *at);
	for (size_t i = 0; i < detail->access_count; i++)
		if (matches_access(buffer_text(&glob), detail, i))
			return true;
	return false;
}

bool exemptions_cover(struct exemptions *exemptions, const struct findings *findings, size_t line)
{
	SCOPED(arena) arena = { 0 };
	struct line_detail detail = { 0 };
	bool covered = false;

	if (exemptions->list.count)
		findings->queries->detail(findings->context, line, &arena, &detail);
	ARRAY_FOR_EACH(exemption, &exemptions->list)
		if (!strcmp(exemption->pattern, findings_of_line(findings, line)->key) ||
		    matches_line(exemption->pattern, &detail))
			covered = exemption->used = true;
	return covered;
}
