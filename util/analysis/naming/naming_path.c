// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/naming/naming_path.h"

const char *part_root(const struct object_part *part)
{
	return part->name ? part->name : type_innermost(part->type)->name;
}

/* The library's shell around an object (make_shared(), a list's node, Arc) is not worth naming. */
static size_t steps_in_shell(const struct type_leaf *leaf, size_t steps)
{
	size_t inside = 0;

	while (inside < leaf->step_count && leaf->steps[inside].parent->is_library)
		inside++;
	return inside <= steps && inside < leaf->step_count && leaf->steps[inside].member ? inside :
											    0;
}

void part_path_append(struct buffer *out, const struct object_part *part,
		      const struct type_leaf *leaf, size_t steps, size_t open_step)
{
	size_t first = part->name ? 0 : steps_in_shell(leaf, steps);

	buffer_add_text(out, first ? leaf->steps[first].parent->name : part_root(part));
	for (size_t i = first; i < steps; i++) {
		if (i + 1 == open_step)
			buffer_add_text(out, "[]");
		else
			type_step_append(&leaf->steps[i], i + 1 == leaf->step_count ? leaf->run : 1,
					 out);
	}
}

const char *part_path(struct arena *arena, const struct object_part *part,
		      const struct type_leaf *leaf, size_t steps)
{
	SCOPED(buffer) path = { 0 };

	part_path_append(&path, part, leaf, steps, 0);
	return arena_strdup(arena, buffer_text(&path));
}
