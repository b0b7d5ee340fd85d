// SPDX-License-Identifier: GPL-2.0-only
/* GNU build ids, which tell one build of a binary from another. */
#pragma once

#include "util/perfdata/features.h"

struct build_id_text {
	char hex[2 * BUILD_ID_MAX + 1];
};

struct build_id_text build_id_text(const struct build_id *id);

/* Of a longer id, the first BUILD_ID_MAX bytes, as in a recording. */
struct build_id build_id_of(const void *bytes, size_t size);

/* False if either is unknown. Old recordings pad short ids with zeros, which is allowed for. */
bool build_id_equal(const struct build_id *a, const struct build_id *b);

/* Both leave @id empty, and return false, without one. */
bool build_id_from_notes(const void *notes, size_t size, bool swapped, struct build_id *id);
bool build_id_of_running_kernel(struct build_id *id);
