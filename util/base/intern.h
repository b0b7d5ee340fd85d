// SPDX-License-Identifier: GPL-2.0-only
/*
 * One copy of each string, so that equal strings are equal pointers. Zeroed is empty. One thread.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/hash.h"

struct intern {
	struct hash_table table;
	struct arena arena;
};

/* The pool's copy of @text, which lives as long as the pool. */
const char *intern_text(struct intern *pool, const char *text) NEVER_NULL;

void intern_fini(struct intern *pool);
