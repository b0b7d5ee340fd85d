// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where the virtual bases of a C++ class lie in a whole object of it. DWARF gives only a way to
 * read that from a live object's vtable, so the layout is worked out as the compiler did.
 */
#pragma once

#include "util/base/array.h"
#include "util/symbol/types/type.h"

struct member_array {
	ARRAY(struct data_member) list;
};

/*
 * @type has its members and non-virtual bases. @direct are all its direct bases in the order of
 * declaration. A virtual one has the offset VIRTUAL_OFFSET, and its slot (see below) as its size.
 * If @type has virtual bases at any depth, sets its as_base, and adds those whose place is certain.
 */
void virtual_bases_place(struct data_type *type, const struct member_array *direct,
			 struct arena *arena);

/* The virtual base whose distance lies @slot bytes before the vtable of @type, or NULL. */
const struct data_type *virtual_base_in_slot(const struct data_type *type, uint64_t slot);

#define VIRTUAL_OFFSET UINT64_MAX
