// SPDX-License-Identifier: GPL-2.0-only
/*
 * Packs a recording's binaries and their debug files, laid out as a build-id cache. Names in the
 * archive are made of build ids alone, so nothing in a recording can choose where a file unpacks.
 */
#pragma once

#include "util/symbol/symbols.h"

struct packed_file {
	const char *name; /* in the archive */
	const char *origin; /* where it was read */
	const void *bytes;
	uint64_t size;
	int64_t modified;
};

struct bundle {
	ARRAY(struct packed_file) files; /* they last as long as the symbols */
};

/* Lists what can be found. What cannot becomes a warning among the symbols' notes. */
void bundle_init(struct bundle *bundle, struct symbols *symbols);

bool bundle_write(const struct bundle *bundle, int fd, struct error *err);

void bundle_fini(struct bundle *bundle);
