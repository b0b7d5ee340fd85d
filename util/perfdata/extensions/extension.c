// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/extensions/extension.h"

enum {
	SECTION_HEADER_SIZE = 16,
	SECTIONS_MAX = 4096,
};

struct extension {
	uint32_t version;
	struct span body; /* in perfdata.meta, in the recording's byte order */
};

/* Steps over one section. A body that is cut short ends the run. */
static bool next_section(const struct perfdata *file, struct span *rest, uint32_t *tag,
			 struct extension *section)
{
	uint8_t bytes[SECTION_HEADER_SIZE] = { 0 };
	struct cursor in = cursor_of(bytes, sizeof(bytes), file->swapped);
	struct error ignored;

	if (rest->size < sizeof(bytes) ||
	    !input_read(&file->meta, rest->offset, bytes, sizeof(bytes), &ignored))
		return false;
	*tag = cursor_u32(&in);
	section->version = cursor_u32(&in);
	section->body = (struct span){ rest->offset + sizeof(bytes), cursor_u64(&in) };
	if (section->body.size > rest->size - sizeof(bytes))
		return false;
	uint64_t size = MIN(rest->size, sizeof(bytes) + ROUND_UP(section->body.size, 8));

	*rest = (struct span){ rest->offset + size, rest->size - size };
	return true;
}

struct section_search {
	bool found;
	struct extension section;
	bool reached_end;
};

/* A pipe cannot take back what it has sent, so the last section with a tag holds. */
static struct section_search search_sections(const struct perfdata *file, uint32_t wanted_tag)
{
	struct span rest = file->features.sections[FEATURE_MEMPROF];
	struct section_search search = { 0 };
	struct extension section;
	uint32_t tag;

	for (int i = 0; i < SECTIONS_MAX && next_section(file, &rest, &tag, &section); i++)
		if (tag == wanted_tag)
			search = (struct section_search){ true, section };
	search.reached_end = !rest.size;
	return search;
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
	}
	return "additions";
}

uint32_t extension_read(const struct perfdata *file, enum extension_tag tag,
			uint32_t newest_version, struct buffer *body, struct notes *notes)
{
	struct section_search search = search_sections(file, tag);
	struct extension section = search.section;
	struct error err;

	body->size = 0;
	if (!search.found)
		return 0;
	if (section.version > newest_version) {
		notes_warn(notes, "A newer memprof wrote the %s in %s; upgrade to see that part.",
			   title_of(tag), file->name);
		return 0;
	}
	if (input_read_span(&file->meta, section.body, body, &err))
		return section.version;
	notes_warn(notes, "The %s cannot be read: %s.", title_of(tag), err.text);
	return 0;
}

void extension_warn_cut_short(enum extension_tag tag, struct notes *notes)
{
	notes_warn(notes, "The section on the %s is cut short, and is ignored.", title_of(tag));
}

bool extensions_are_whole(const struct perfdata *file)
{
	return search_sections(file, 0).reached_end;
}
