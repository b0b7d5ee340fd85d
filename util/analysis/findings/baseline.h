// SPDX-License-Identifier: GPL-2.0-only
/* The keys of findings that a project has accepted, from a file with one a line. Zeroed is empty.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/intern.h"
#include "util/base/notes.h"

struct baseline {
	struct intern texts;
	struct hash_table keys;
};

/* Adds the file's keys. Empty lines and those that begin with # are passed over. */
bool baseline_read(struct baseline *baseline, const char *path, struct error *err);

/* Whether @key is accepted; it then counts as seen. */
bool baseline_accepts(struct baseline *baseline, const char *key);

/* Remarks on the keys that were never seen, which can be taken out. */
void baseline_remark_on_unseen(const struct baseline *baseline, struct notes *notes);

void baseline_fini(struct baseline *baseline);
