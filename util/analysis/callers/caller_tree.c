// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/callers/caller_tree.h"

#include <assert.h>
#include <inttypes.h>

#include "util/base/intern.h"
#include "util/base/scoped.h"

enum {
	INLINE_DEPTH_MAX = 32
};

/* Nodes are named by their position + 1. The root is 0. */
struct named_node {
	struct named_step {
		uint64_t parent;
		const char *symbol, *srcline; /* interned */
	} key;
	uint64_t samples, ticks;
	size_t caller_count;
	struct caller *callers;
};

/* Chains that begin alike are named once. */
struct named_call {
	struct named_call_key {
		uint64_t callee, ip;
		const struct mapping *code;
	} key;
	uint64_t node; /* of the function that holds the call */
};

struct builder {
	const struct call_paths *paths;
	struct symbols *symbols;
	struct intern texts;
	struct hash_table nodes, calls;
};

static void builder_fini(struct builder *builder)
{
	intern_fini(&builder->texts);
	hash_table_fini(&builder->nodes);
	hash_table_fini(&builder->calls);
}

static const char *function_name(struct builder *builder, const struct call_step *step)
{
	const struct mapping *code = step->code;
	struct symbol symbol;

	if (symbols_find(builder->symbols, code, step->ip, &symbol))
		return intern_text(&builder->texts, symbol.name);
	bool in_file = code && code->backing->kind == BACKING_FILE;
	SCOPED_FREE char *place =
		in_file ? xasprintf("%s+0x%" PRIx64, symbols_module(builder->symbols, code),
				    mapping_file_offset(code, step->ip)) :
			  xasprintf("0x%" PRIx64, step->ip);

	return intern_text(&builder->texts, place);
}

static const char *srcline_of(struct builder *builder, const struct source_frame *frame)
{
	if (!frame->path)
		return NULL;
	SCOPED_FREE char *srcline = xasprintf("%s:%u", basename(frame->path), frame->line);

	return intern_text(&builder->texts, srcline);
}

static uint64_t add_node(struct builder *builder, struct named_step step)
{
	struct named_node *node = HASH_INSERT(&builder->nodes, struct named_node, &step);

	return node - HASH_ENTRIES(&builder->nodes, struct named_node) + 1;
}

/* Adds the function that holds a call, after those that were inlined into it at that place. */
static uint64_t add_call(struct builder *builder, uint64_t callee, const struct call_step *call)
{
	struct source_frame frames[INLINE_DEPTH_MAX] = { 0 };
	size_t count =
		symbols_frames(builder->symbols, call->code, call->ip, frames, INLINE_DEPTH_MAX);

	for (size_t i = 0; i < MAX(count, 1); i++) {
		bool inlined = i + 1 < count && frames[i].function;
		const char *name = inlined ? intern_text(&builder->texts, frames[i].function) :
					     function_name(builder, call);

		callee = add_node(builder, (struct named_step){ callee, name,
								srcline_of(builder, &frames[i]) });
	}
	return callee;
}

/* Only the chain's last node gets its samples; assemble() passes them on towards the root. */
static void add_chain(struct builder *builder, const struct counted_chain *chain)
{
	uint64_t node = 0;

	for (const struct call_step *step = call_paths_step(builder->paths, chain->key.first_step);
	     step; step = call_paths_step(builder->paths, step->caller)) {
		struct named_call_key key = { node, step->ip, step->code };
		struct named_call *call = HASH_INSERT(&builder->calls, struct named_call, &key);

		if (!call->node)
			call->node =
				node ? add_call(builder, node, step) :
				       add_node(builder, (struct named_step){
								 0, function_name(builder, step) });
		node = call->node;
	}
	assert(node && builder->nodes.entries); /* a chain has at least the sampled instruction */
	struct named_node *last = &HASH_ENTRIES(&builder->nodes, struct named_node)[node - 1];

	last->samples += chain->samples;
	last->ticks += chain->ticks;
}

static bool leads_through(const struct call_paths *paths, const struct counted_chain *chain,
			  struct code_position call)
{
	for (const struct call_step *step = call_paths_step(paths, chain->key.first_step); step;
	     step = call_paths_step(paths, step->caller))
		if (!code_position_compare(code_position_of(step->code, step->ip), call))
			return true;
	return false;
}

static int compare_texts(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "");
}

static int most_ticks_first(const void *left, const void *right)
{
	const struct caller *a = left, *b = right;
	int order = COMPARE(b->ticks, a->ticks);

	if (!order)
		order = compare_texts(a->symbol, b->symbol);
	return order ? order : compare_texts(a->srcline, b->srcline);
}

static struct caller finish_node(struct named_node *node, struct arena *arena)
{
	const struct named_step *step = &node->key;

	if (node->caller_count)
		qsort(node->callers, node->caller_count, sizeof(struct caller), most_ticks_first);
	return (struct caller){ step->symbol ? arena_strdup(arena, step->symbol) : NULL,
				step->srcline ? arena_strdup(arena, step->srcline) : NULL,
				node->samples,
				node->callers,
				node->caller_count,
				node->ticks };
}

/* From the last node to the first, so that each is complete before its parent takes it. */
static struct caller assemble(struct builder *builder, struct arena *arena)
{
	struct named_node *nodes = builder->nodes.entries, root = { 0 };
	SCOPED_FREE size_t *counts = xcalloc(builder->nodes.count + 1, sizeof(*counts));

	for (size_t i = 0; i < builder->nodes.count; i++)
		counts[nodes[i].key.parent]++;
	for (size_t i = builder->nodes.count; i--;) {
		uint64_t id = nodes[i].key.parent;
		struct named_node *parent = id ? &nodes[id - 1] : &root;

		if (!parent->callers)
			parent->callers = ARENA_NEW(arena, struct caller, counts[id]);
		parent->samples += nodes[i].samples;
		parent->ticks += nodes[i].ticks;
		parent->callers[parent->caller_count++] = finish_node(&nodes[i], arena);
	}
	return finish_node(&root, arena);
}

const struct caller *caller_tree_build_through(const struct call_paths *paths, uint64_t group,
					       const struct code_position *call,
					       struct symbols *symbols, struct arena *arena)
{
	SCOPED(builder) builder = { paths, symbols };

	for (const struct counted_chain *chain = call_paths_first(paths, group); chain;
	     chain = call_paths_next(paths, chain))
		if (!call || leads_through(paths, chain, *call))
			add_chain(&builder, chain);
	if (!builder.nodes.count)
		return NULL;
	struct caller tree = assemble(&builder, arena);

	return tree.caller_count == 1 ? tree.callers : arena_copy(arena, &tree, 1, sizeof(tree));
}

const struct caller *caller_tree_build(const struct call_paths *paths, uint64_t group,
				       struct symbols *symbols, struct arena *arena)
{
	return caller_tree_build_through(paths, group, NULL, symbols, arena);
}
