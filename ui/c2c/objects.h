// SPDX-License-Identifier: GPL-2.0-only
/* The objects of a line, in words. */
#pragma once

#include "util/view/findings.h"

/* Raw text. Neighbours that read the same, such as blocks from one allocation site, are one. */
struct object_words {
	const struct line_object *object; /* the first */
	size_t count;
	const char *what; /* "struct stats worker_stats[4]", "3 x struct node" */
	const char *origin; /* "(global, server.c:31)"; "" if unknown */
};

struct described_objects {
	struct object_words *items;
	size_t count;
};

/* Those that are accessed; bystanders only show in the picture. */
struct described_objects objects_describe(const struct line_detail *detail, struct arena *arena);
