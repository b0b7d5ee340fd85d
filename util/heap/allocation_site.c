// SPDX-License-Identifier: GPL-2.0-only
#include "util/heap/allocation_site.h"

#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/heap/wrappers.h"

enum {
	MAX_INLINED = 48,
	MAX_CALLERS = 8,
};

static void expand_frames(struct allocation_site *site, const struct allocation *allocation,
			  const struct timeline *timeline, struct symbols *symbols,
			  struct arena *arena)
{
	SCOPED_ARRAY ARRAY(struct allocation_frame) frames = { 0 };

	for (size_t i = 0; i < allocation->depth; i++) {
		/* The byte before a return address is within the call. */
		uint64_t call = allocation->returns[i] - 1;
		const struct mapping *code =
			timeline_mapping(timeline, allocation->owner, call, allocation->from_ns);
		struct source_frame inlined[MAX_INLINED] = { 0 };
		size_t count = symbols_frames(symbols, code, call, inlined, MAX_INLINED);
		struct source_frame *outermost = &inlined[count ? count - 1 : 0];
		struct symbol symbol;

		if (!outermost->function && symbols_find(symbols, code, call, &symbol))
			outermost->function = symbol.name;
		for (struct source_frame *source = inlined; source <= outermost; source++)
			ARRAY_PUSH(&frames, (struct allocation_frame){ *source, code, call + 1 });
	}
	site->frames = arena_copy(arena, frames.items, frames.count, sizeof(*frames.items));
	site->frame_count = frames.count;
}

static bool is_wrapper(const struct allocation_frame *frame)
{
	return wrappers_include(frame->source.function, frame->source.path,
				frame->code ? frame->code->backing->path : NULL);
}

static bool has_srcline(const struct allocation_frame *frame)
{
	return frame->source.path && frame->source.line;
}

static const char *position_of(const struct allocation_frame *frame, struct symbols *symbols,
			       struct arena *arena)
{
	uint64_t address = frame->return_address;
	struct symbol symbol;

	if (has_srcline(frame))
		return arena_printf(arena, "%s:%u", basename(frame->source.path),
				    frame->source.line);
	if (symbols_find(symbols, frame->code, address - 1, &symbol))
		return arena_printf(arena, "%s+%#" PRIx64, symbol.name, symbol.offset + 1);
	if (!frame->code || frame->code->backing->kind == BACKING_KERNEL)
		return arena_printf(arena, "%#" PRIx64, address);
	return arena_printf(arena, "%s+%#" PRIx64, symbols_module(symbols, frame->code),
			    mapping_file_offset(frame->code, address));
}

/* What calls main() is of no interest. */
static bool is_outermost(const struct allocation_frame *frame)
{
	return frame->source.function && !strcmp(frame->source.function, "main");
}

static void list_callers(struct allocation_site *site, struct symbols *symbols, struct arena *arena)
{
	const char **callers = ARENA_NEW(arena, const char *, MAX_CALLERS);

	site->callers = callers;
	for (size_t i = site->user + 1; i < site->frame_count && site->caller_count < MAX_CALLERS;
	     i++) {
		const struct allocation_frame *frame = &site->frames[i];
		const char *function = has_srcline(frame) ? frame->source.function : NULL;

		if (is_outermost(frame - 1))
			break;
		/* Rust's runtime has a main() of its own, which calls only the library. */
		if (is_wrapper(frame) ||
		    (is_outermost(frame) && !has_srcline(frame) && is_wrapper(frame - 1)))
			continue;
		callers[site->caller_count++] =
			arena_printf(arena, "%s%s%s", function ? function : "", function ? " " : "",
				     position_of(frame, symbols, arena));
	}
}

struct allocation_site allocation_site_find(const struct allocation *allocation,
					    const struct timeline *timeline,
					    struct symbols *symbols, struct arena *arena)
{
	struct allocation_site site = { 0 };

	expand_frames(&site, allocation, timeline, symbols, arena);
	while (site.user < site.frame_count && is_wrapper(&site.frames[site.user]))
		site.user++;
	if (site.user == site.frame_count)
		site.user = 0;
	site.function = site.frames[site.user].source.function;
	site.srcline = position_of(&site.frames[site.user], symbols, arena);
	list_callers(&site, symbols, arena);
	return site;
}
