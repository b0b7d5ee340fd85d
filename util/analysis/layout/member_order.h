// SPDX-License-Identifier: GPL-2.0-only
/* Orders a struct's members so that the hot ones take few lines, and rivals none together. */
#pragma once

#include "util/symbol/types/type.h"
#include "util/view/layout_view.h"

enum member_relation {
	MEMBERS_INDIFFERENT,
	MEMBERS_RIVALS, /* one CPU writes one while another uses the other */
	MEMBERS_BOTH_SHARED, /* the same, but each moves between CPUs anyway, as a lock and its data
				do */
};

struct member_relations {
	enum member_relation (*between)(const void *context, size_t a, size_t b);
	const void *context;
};

/* Fills in the lines and the order of @layout, from which of its members, those of @type, are hot.
 */
void member_order_find(struct type_layout *layout, const struct data_type *type,
		       struct member_relations relations, uint32_t line_size, struct arena *arena);
