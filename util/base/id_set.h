// SPDX-License-Identifier: GPL-2.0-only
/* A sorted set of small numbers: CPUs, nodes, threads. Zeroed is empty. */
#pragma once

#include <stdint.h>

#include "util/base/arena.h"
#include "util/base/array.h"
#include "util/base/buffer.h"
#include "util/base/error.h"

enum {
	CPU_LIMIT = 1 << 16
};

/* The same, read-only and owned by someone else. */
struct id_list {
	const int32_t *ids; /* ascending */
	size_t count;
};

struct id_set {
	ARRAY(int32_t) ids; /* ascending */
};

void id_set_add(struct id_set *set, int32_t id);
bool id_set_has(const struct id_set *set, int32_t id);
/* How many of the set's ids are below @id. */
size_t id_set_position(const struct id_set *set, int32_t id);

/* A copy in @arena, without the negative ids that stand for "unknown". */
struct id_list id_list_of_known(const struct id_set *set, struct arena *arena);

/* Adds a list such as "0-3,8", whose numbers must be below @limit. "" adds nothing. */
bool id_set_parse(struct id_set *set, const char *list, int32_t limit, struct error *err);

/* Appends ascending @ids in the same form. */
void id_list_format(struct buffer *out, const int32_t *ids, size_t count);

void id_set_fini(struct id_set *set);
