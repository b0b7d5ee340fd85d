// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/stable_names.h"

#include <inttypes.h>

#include "util/analysis/naming/line_access.h"
#include "util/base/scoped.h"

static void add_without_indices(struct buffer *out, const char *path, enum source_language language)
{
	const char *brackets = language == LANGUAGE_FORTRAN ? "()" : "[]";

	for (; *path; path++) {
		size_t index = *path == brackets[0] ? strspn(path + 1, "0123456789,:.-? ") : 0;

		if (index && path[index + 1] == brackets[1])
			path += index + 1;
		else
			buffer_add(out, path, 1);
	}
}

/* Leaves out the parameters, and the suffix of a compiler's clone such as ".constprop.0". */
static void add_function(struct buffer *out, const char *function)
{
	static const char *const suffixes[] = { ".constprop", ".isra",	   ".part.",
						".cold",      ".lto_priv", ".llvm." };
	size_t length = strlen(function);

	for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
		const char *suffix = strstr(function, suffixes[i]);

		length = suffix ? MIN(length, (size_t)(suffix - function)) : length;
	}
	/* Go has "main.(*Pool).run", and C++ "(anonymous namespace)::run". */
	for (size_t i = 1; i < length; i++)
		if (function[i] == '(' && !strchr(".:", function[i - 1]))
			length = i;
	buffer_add(out, function, length);
}

static void add_code(struct buffer *out, const struct line_access *access)
{
	if (access->symbol)
		add_function(out, access->symbol);
	else if (access->module && access->module_offset)
		buffer_printf(out, "%s+%#" PRIx64, access->module, access->module_offset);
	else
		buffer_printf(out, "%#" PRIx64, access->ip);
}

/* All mutexes are used by pthread_mutex_lock, so own code tells more, unless it is a lambda. */
static void add_user(struct buffer *out, const struct line_access *access)
{
	if (access->own.symbol && strcmp(access->own.symbol, "operator()") != 0)
		add_function(out, access->own.symbol);
	else
		add_code(out, access);
}

const char *stable_code_name(const struct line_access *access, struct arena *arena)
{
	SCOPED(buffer) name = { 0 };

	add_code(&name, access);
	return arena_strdup(arena, buffer_text(&name));
}

/* Sets *@in_struct if the path leads through one. */
static const char *path_of(const struct line_access *access, const struct access_place *place,
			   uint32_t line_size, bool *in_struct)
{
	for (size_t i = 0; i < place->step_count; i++) {
		const struct path_step *step = &place->steps[i];

		*in_struct |= step->member != NULL;
		if (step->member && step->parent_name && step->parent->size <= line_size)
			return step->parent_name;
	}
	return access->data;
}

const char *stable_data_name(const struct line_detail *detail, size_t position, uint32_t line_size,
			     struct arena *arena)
{
	static const struct line_object no_object;
	const struct line_access *access = &detail->accesses[position];
	const struct access_place *place = access_place(detail, position);
	const struct line_object *object = place->object ? place->object : &no_object;
	bool in_struct = false;
	const char *path = path_of(access, place, line_size, &in_struct);
	SCOPED(buffer) name = { 0 };

	if (path || object->name)
		add_without_indices(&name, path ? path : object->name, object->language);
	if (!object->name && !(in_struct && object->type && !strchr(object->type, '{'))) {
		buffer_add_text(&name, name.size ? " " : "");
		buffer_add_text(&name,
				object->alloc_function || object->alloc_site ? "from " : "in ");
		if (object->alloc_function)
			add_function(&name, object->alloc_function);
		else if (object->alloc_site)
			buffer_add(&name, object->alloc_site, strcspn(object->alloc_site, ":+"));
		else
			add_user(&name, access);
	}
	return arena_strdup(arena, buffer_text(&name));
}
