// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/time/mapped_stack.h"

#include <inttypes.h>

#include "util/symbol/own_code.h"

struct mapped_stack mapped_stack_of_poll(const struct timeline *timeline,
					 const struct polled_stack *polled, int32_t tid,
					 uint64_t time_ns)
{
	const struct task *task = timeline_task(timeline, tid, time_ns);
	struct mapped_stack stack = { 0 };

	do {
		uint64_t addr = polled->frames[stack.depth] - (stack.depth > 0);

		stack.frames[stack.depth].addr = addr;
		stack.frames[stack.depth++].code =
			task ? timeline_mapping(timeline, task->owner, addr, time_ns) : NULL;
	} while (stack.depth < STACK_DEPTH && polled->frames[stack.depth]);
	return stack;
}

struct mapped_stack mapped_stack_of_sample(const struct callchains *chains,
					   const struct mem_sample *sample)
{
	struct call_frame callers[STACK_DEPTH - 1];
	size_t count = callchains_callers(chains, sample, callers, COUNT_OF(callers));
	struct mapped_stack stack = { { { sample->code, sample->ip } }, 1 + count };

	for (size_t i = 0; i < count; i++) {
		stack.frames[1 + i].code = callers[i].code;
		stack.frames[1 + i].addr = callers[i].ip - callers[i].is_return;
	}
	return stack;
}

size_t mapped_stack_functions(const struct mapped_stack *stack, size_t frame,
			      struct symbols *symbols, struct source_frame functions[INLINED_MAX])
{
	const struct mapping *code = stack->frames[frame].code;
	size_t found =
		symbols_frames(symbols, code, stack->frames[frame].addr, functions, INLINED_MAX);
	size_t named = 0;
	struct symbol symbol;

	for (size_t i = 0; i < found; i++)
		if (functions[i].function)
			functions[named++] = functions[i];
	if (!named && symbols_find(symbols, code, stack->frames[frame].addr, &symbol))
		functions[named++] = (struct source_frame){ symbol.name };
	return named;
}

const char *source_frame_line(const struct source_frame *frame, struct arena *arena)
{
	return frame->path ? arena_printf(arena, "%s:%u", basename(frame->path), frame->line) :
			     NULL;
}

static struct code_site site_at(const struct mapped_stack *stack, size_t frame,
				const struct source_frame *source, struct symbols *symbols,
				struct arena *arena)
{
	const struct mapping *code = stack->frames[frame].code;
	uint64_t addr = stack->frames[frame].addr;
	struct code_site site = { source->function, source_frame_line(source, arena) };

	if (!site.symbol)
		site.symbol = arena_printf(arena, "%s+0x%" PRIx64, symbols_module(symbols, code),
					   code ? mapping_file_offset(code, addr) : addr);
	return site;
}

static const struct backing *backing_at(const struct mapped_stack *stack, size_t frame)
{
	return stack->frames[frame].code ? stack->frames[frame].code->backing : NULL;
}

struct code_site mapped_stack_site(const struct mapped_stack *stack, struct symbols *symbols,
				   struct arena *arena)
{
	struct source_frame functions[INLINED_MAX];
	size_t outside = 0;

	for (size_t i = 0; i < stack->depth; i++) {
		if (own_code_at(symbols, stack->frames[i].code, stack->frames[i].addr, functions))
			return site_at(stack, i, functions, symbols, arena);
		if (!outside && backing_at(stack, i) != backing_at(stack, 0))
			outside = i;
	}
	if (!mapped_stack_functions(stack, outside, symbols, functions))
		functions[0] = (struct source_frame){ 0 };
	return site_at(stack, outside, functions, symbols, arena);
}

struct tallied_site {
	struct {
		uint64_t symbol, srcline, inside, asleep;
	} key;
	struct code_site site;
};

static uint64_t hash_text(const char *text)
{
	return text ? hash_bytes(text, strlen(text)) : 0;
}

void site_tally_add(struct site_tally *tally, struct code_site site)
{
	struct tallied_site wanted = { { hash_text(site.symbol), hash_text(site.srcline),
					 hash_text(site.inside), site.asleep } };
	struct code_site *known =
		&HASH_INSERT(&tally->sites, struct tallied_site, &wanted.key)->site;

	if (known->symbol) {
		known->share += site.share;
		known->approximate &= site.approximate;
	} else {
		*known = site;
	}
}

bool site_tally_has_symbol(const struct site_tally *tally, const char *symbol)
{
	HASH_FOR_EACH(entry, &tally->sites, struct tallied_site)
		if (!strcmp(entry->site.symbol, symbol))
			return true;
	return false;
}

static int compare_sites(const void *left, const void *right)
{
	const struct code_site *a = left, *b = right;
	int order = COMPARE(b->share, a->share);

	order = order ? order : strcmp(a->symbol, b->symbol);
	return order ? order : strcmp(a->srcline ? a->srcline : "", b->srcline ? b->srcline : "");
}

struct code_sites site_tally_shares(const struct site_tally *tally, double total_weight,
				    struct arena *arena)
{
	struct code_site *sites = ARENA_NEW(arena, struct code_site, tally->sites.count + 1);
	size_t count = 0;

	HASH_FOR_EACH(entry, &tally->sites, struct tallied_site) {
		sites[count] = entry->site;
		sites[count++].share /= total_weight;
	}
	qsort(sites, count, sizeof(*sites), compare_sites);
	return (struct code_sites){ sites, count };
}

void site_tally_fini(struct site_tally *tally)
{
	hash_table_fini(&tally->sites);
}
