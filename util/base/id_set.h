// SPDX-License-Identifier: GPL-2.0-only
/* A sorted set of small numbers: CPUs, nodes, threads. Zeroed is empty. */
#pragma once

#include <stdint.h>

#include "util/base/array.h"
#include "util/base/buffer.h"
#include "util/base/error.h"

enum {
	CPU_LIMIT = 1 << 16
};

struct id_set {
	ARRAY(int32_t) ids; /* ascending */
};

void id_set_add(struct id_set *set, int32_t id);
bool id_set_has(const struct id_set *set, int32_t id);

/* Adds a list such as "0-3,8", whose numbers must be below @limit. "" adds nothing. */
bool id_set_parse(struct id_set *set, const char *list, int32_t limit, struct error *err);

/* Appends ascending @ids in the same form. */
void id_list_format(struct buffer *out, const int32_t *ids, size_t count);

void id_set_fini(struct id_set *set);
