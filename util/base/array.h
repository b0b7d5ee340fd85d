// SPDX-License-Identifier: GPL-2.0-only
/* Growable arrays. A zeroed one is empty. Growing moves the items. The macros take a pointer. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "util/base/alloc.h"

#define ARRAY(type)                      \
	struct {                         \
		__typeof__(type) *items; \
		size_t count;            \
		size_t capacity;         \
	}

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) NEVER_NULL;

#define ARRAY_RESERVE(array, wanted)                                                       \
	((void)((!(array)->items || (wanted) > (array)->capacity) &&                       \
		((array)->items = array_grow((array)->items, &(array)->capacity, (wanted), \
					     sizeof(*(array)->items)))))

/* Appends a value, which may be a compound literal but must not mention the array's count. */
#define ARRAY_PUSH(array, ...)                     \
	(ARRAY_RESERVE(array, (array)->count + 1), \
	 (void)((array)->items[(array)->count++] = (__VA_ARGS__)))

#define ARRAY_LAST(array) (&(array)->items[(array)->count - 1])

/* Declares @item, a pointer to each element in turn. */
#define ARRAY_FOR_EACH(item, array)                                \
	for (__typeof__(*(array)->items) *(item) = (array)->items; \
	     (item) && (item) < (array)->items + (array)->count; (item)++)

#define ARRAY_SORT(array, compare)                                                         \
	((array)->count > 1 ?                                                              \
		 qsort((array)->items, (array)->count, sizeof(*(array)->items), compare) : \
		 (void)0)

#define ARRAY_FREE(array)                             \
	(free((array)->items), (array)->items = NULL, \
	 (void)((array)->count = (array)->capacity = 0))
