// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/extensions/extension.h"

/* A pipe cannot take back what it has sent, so the last section with a tag holds. */
static const struct extension *find_section(const struct perfdata *file, enum extension_tag tag)
{
	const struct extension *last = NULL;

	ARRAY_FOR_EACH(section, &file->features.extensions)
		if (section->tag == tag)
			last = section;
	return last;
}

static const char *title_of(enum extension_tag tag)
{
	switch (tag) {
	case EXTENSION_OVERHEAD:
		return "sampling overhead";
	case EXTENSION_MIDR:
		return "core types";
	case EXTENSION_SOFT_SAMPLER:
		return "software sampler's counts";
	case EXTENSION_HEAP:
		return "heap allocations";
	case EXTENSION_INJECTED:
		return "origin of the samples";
	case EXTENSION_THREAD_TIMES:
		return "threads' times";
	}
	return "additions";
}

uint32_t extension_read(const struct perfdata *file, enum extension_tag tag,
			uint32_t newest_version, struct buffer *body, struct notes *notes)
{
	const struct extension *section = find_section(file, tag);
	struct error err;

	body->size = 0;
	if (!section)
		return 0;
	if (section->version > newest_version) {
		notes_warn(notes, "A newer memprof wrote the %s in %s; upgrade to see that part.",
			   title_of(tag), file->name);
		return 0;
	}
	if (input_read_span(&file->meta, section->body, body, &err))
		return section->version;
	notes_warn(notes, "The %s cannot be read: %s.", title_of(tag), err.text);
	return 0;
}

void extension_warn_cut_short(enum extension_tag tag, struct notes *notes)
{
	notes_warn(notes, "The section on the %s is cut short, and is ignored.", title_of(tag));
}
