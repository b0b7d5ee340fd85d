// SPDX-License-Identifier: GPL-2.0-only
/* Addresses as `script` names them. Texts last until fini. One thread. */
#pragma once

#include "util/base/intern.h"
#include "util/sample/callchain.h"
#include "util/symbol/symbols.h"
#include "util/view/sample_row.h"

struct place_options {
	bool full_source_path;
	bool inlines; /* a call chain gets frames for inlined functions */
};

/* Set the first two members and zero the rest. */
struct places {
	struct symbols *symbols;
	struct place_options options;
	struct known_place *known;
	struct intern texts;
	ARRAY(struct row_place) chain;
};

/* Looks up only what @fields, of enum row_field, show. */
void places_find(struct places *places, const struct mapping *mapping, uint64_t addr,
		 uint32_t fields, struct row_place *place);

/* Lets the cache misses overlap that finding the samples' code would have one by one. */
void places_prefetch(const struct places *places, const struct mem_sample *samples, size_t count);

/* Appends @frame to places->chain, after the functions that were inlined there. */
void places_add_frame(struct places *places, const struct call_frame *frame, uint32_t fields);

void places_fini(struct places *places);
