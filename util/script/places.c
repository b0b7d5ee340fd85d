// SPDX-License-Identifier: GPL-2.0-only
#include "util/script/places.h"

#include "util/base/scoped.h"
#include "util/symbol/placement.h"

enum {
	KNOWN_PLACES = 1 << 14,
	INLINE_DEPTH = 64,
	NAMED_FIELDS = ROW_SYMBOL | ROW_DSO | ROW_DSO_OFFSET | ROW_SRCLINE | ROW_BRANCH_SYMBOLS,
};

/* Samples keep to few instructions, and a hit here spares a search of the symbol table. */
struct known_place {
	const struct mapping *mapping;
	uint32_t fields;
	struct row_place place;
};

static const char *dso_of(struct places *places, const struct mapping *mapping)
{
	if (mapping->backing->kind == BACKING_KERNEL)
		return symbols_module(places->symbols, mapping);
	if (!mapping->executable || !backing_holds_jit_code(mapping->backing))
		return mapping->backing->path;
	SCOPED_FREE char *path = xasprintf("/tmp/perf-%d.map", mapping->pid);

	return intern_text(&places->texts, path);
}

static const char *srcline_of(struct places *places, const struct source_frame *frame)
{
	if (!frame->path)
		return NULL;
	const char *path = places->options.full_source_path ? frame->path : basename(frame->path);
	SCOPED_FREE char *text = xasprintf("%s:%u", path, frame->line);

	return intern_text(&places->texts, text);
}

static struct row_place look_up(struct places *places, const struct mapping *mapping, uint64_t addr,
				uint32_t fields)
{
	struct row_place place = { .addr = addr,
				   .dso_offset = addr,
				   .dso = dso_of(places, mapping) };
	struct source_frame frame;
	struct symbol symbol;

	if (mapping->backing->kind == BACKING_FILE)
		place.dso_offset = mapping_file_offset(mapping, addr);
	if (fields & (ROW_SYMBOL | ROW_BRANCH_SYMBOLS) &&
	    symbols_find(places->symbols, mapping, addr, &symbol)) {
		place.symbol = symbol.name;
		place.symbol_offset = symbol.offset;
	}
	if (fields & ROW_SRCLINE && symbols_frames(places->symbols, mapping, addr, &frame, 1))
		place.srcline = srcline_of(places, &frame);
	return place;
}

static struct known_place *slot_of(const struct places *places, const struct mapping *mapping,
				   uint64_t addr)
{
	return &places->known[hash_mix((uintptr_t)mapping, addr) % KNOWN_PLACES];
}

void places_prefetch(const struct places *places, const struct mem_sample *samples, size_t count)
{
	for (size_t i = 0; places->known && i < count; i++) {
		const struct known_place *known = slot_of(places, samples[i].code, samples[i].ip);

		__builtin_prefetch(known);
		__builtin_prefetch(&known->place.inlined);
	}
}

void places_find(struct places *places, const struct mapping *mapping, uint64_t addr,
		 uint32_t fields, struct row_place *place)
{
	if (!mapping) {
		*place = (struct row_place){ .addr = addr, .dso_offset = addr };
		return;
	}
	if (!places->known)
		places->known = xcalloc(KNOWN_PLACES, sizeof(*places->known));
	struct known_place *known = slot_of(places, mapping, addr);

	fields &= NAMED_FIELDS;
	if (known->mapping != mapping || known->place.addr != addr || known->fields != fields)
		*known = (struct known_place){ mapping, fields,
					       look_up(places, mapping, addr, fields) };
	*place = known->place;
}

void places_add_frame(struct places *places, const struct call_frame *frame, uint32_t fields)
{
	/* A return address may already belong to the next line or function. */
	uint64_t call = frame->ip - frame->is_return;
	struct row_place place;
	struct source_frame sources[INLINE_DEPTH];
	size_t count = 0;

	places_find(places, frame->code, call, fields, &place);
	place.addr += frame->is_return;
	place.dso_offset += frame->is_return;
	place.symbol_offset += frame->is_return;
	if (place.symbol && places->options.inlines)
		count = symbols_frames(places->symbols, frame->code, call, sources, INLINE_DEPTH);
	for (size_t i = 0; i + 1 < count; i++) {
		struct row_place inlined = place;

		inlined.symbol = sources[i].function;
		inlined.inlined = true;
		ARRAY_PUSH(&places->chain, inlined);
		if (fields & ROW_SRCLINE)
			place.srcline = srcline_of(places, &sources[i + 1]);
	}
	ARRAY_PUSH(&places->chain, place);
}

void places_fini(struct places *places)
{
	free(places->known);
	intern_fini(&places->texts);
	ARRAY_FREE(&places->chain);
}
