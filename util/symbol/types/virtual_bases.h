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
 * declaration, of which the virtual ones have the offset VIRTUAL_OFFSET. If it has virtual bases at
 * any depth, sets its as_base, and adds those whose place is certain.
 */
void virtual_bases_place(struct data_type *type, const struct member_array *direct,
			 struct arena *arena);

#define VIRTUAL_OFFSET UINT64_MAX
