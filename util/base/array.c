// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/array.h"

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
	*capacity = MAX(wanted, *capacity + *capacity / 2 + 4);
	return xreallocarray(items, *capacity, item_size);
}
