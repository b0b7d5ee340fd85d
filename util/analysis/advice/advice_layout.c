// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/advice/advice_layout.h"

#include "util/analysis/advice/advice_words.h"

enum {
	MAX_CHANGES = 2
};

static void advise_without_names(const struct layout_advice *advice,
				 const struct boundary *boundary)
{
	const struct line_access *accesses = advice->detail->accesses;

	buffer_add_text(advice->out, "keep ");
	access_describe(advice->out, &accesses[boundary->low]);
	buffer_add_text(advice->out, " and ");
	access_describe(advice->out, &accesses[boundary->high]);
	buffer_add_text(advice->out, " on separate lines: ");
	say_align_declarations(advice, "what each thread uses");
}

static bool advise_by_kind(const struct layout_advice *advice, const struct boundary *boundary)
{
	switch (boundary->kind) {
	case BOUNDARY_OBJECTS:
		return advise_on_objects(advice, boundary);
	case BOUNDARY_ELEMENTS:
		return advise_on_elements(advice, boundary);
	case BOUNDARY_MEMBERS:
		return advise_on_members(advice, boundary);
	default:
		return false;
	}
}

static enum source_language language_at(const struct line_detail *detail, size_t access)
{
	const struct line_object *object = access_place(detail, access)->object;

	return object ? object->language : LANGUAGE_C;
}

void advise_on_layout(struct layout_advice *advice)
{
	struct boundary boundaries[MAX_CHANGES];
	size_t count = conflicts_find_boundaries(advice->detail, boundaries, MAX_CHANGES);

	if (!count)
		buffer_printf(advice->out,
			      "keep what each thread writes on a %u-byte line of its own.",
			      advice->line_size);
	for (size_t i = 0; i < count; i++) {
		advice->language = language_at(advice->detail, boundaries[i].high);
		buffer_add_text(advice->out, i ? " Also " : "");
		if (!advise_by_kind(advice, &boundaries[i]))
			advise_without_names(advice, &boundaries[i]);
		buffer_add_text(advice->out, ".");
	}
}
