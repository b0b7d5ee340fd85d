// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/callers/caller_tree.h"

#include <inttypes.h>

#include "util/base/intern.h"
#include "util/base/scoped.h"

enum {
	INLINE_DEPTH_MAX = 32
};

/* As in call_paths, nodes are named by their position + 1. The root is 0. */
struct named_node {
	struct named_step {
		uint64_t parent;
		const char *symbol, *srcline; /* interned */
	} key;
	uint64_t samples;
	size_t caller_count;
	struct caller *callers;
};

struct builder {
	const struct call_paths *paths;
	struct symbols *symbols;
	struct intern texts;
	struct hash_table nodes;
};

static void builder_fini(struct builder *builder)
{
	intern_fini(&builder->texts);
	hash_table_fini(&builder->nodes);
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

static uint64_t add_step(struct builder *builder, struct named_step step, uint64_t samples)
{
	struct named_node *node = HASH_INSERT(&builder->nodes, struct named_node, &step);

	node->samples += samples;
	return node - HASH_ENTRIES(&builder->nodes, struct named_node) + 1;
}

/* Adds the function that holds a call, after those that were inlined into it at that place. */
static uint64_t add_call(struct builder *builder, uint64_t callee, const struct call_node *call)
{
	struct source_frame frames[INLINE_DEPTH_MAX] = { 0 };
	size_t count = symbols_frames(builder->symbols, call->key.code, call->key.ip, frames,
				      INLINE_DEPTH_MAX);

	for (size_t i = 0; i < MAX(count, 1); i++) {
		bool inlined = i + 1 < count && frames[i].function;
		struct named_step step = { callee,
					   inlined ? intern_text(&builder->texts,
								 frames[i].function) :
						     function_name(builder, &call->key),
					   srcline_of(builder, &frames[i]) };

		callee = add_step(builder, step, call->samples);
	}
	return callee;
}

static void add_callers(struct builder *builder, uint64_t callee, const struct call_node *node)
{
	for (const struct call_node *call = call_paths_node(builder->paths, node->first_caller);
	     call; call = call_paths_node(builder->paths, call->next_sibling))
		add_callers(builder, add_call(builder, callee, call), call);
}

static int compare_texts(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "");
}

static int most_samples_first(const void *left, const void *right)
{
	const struct caller *a = left, *b = right;
	int order = COMPARE(b->samples, a->samples);

	if (!order)
		order = compare_texts(a->symbol, b->symbol);
	return order ? order : compare_texts(a->srcline, b->srcline);
}

static struct caller finish_node(struct named_node *node, struct arena *arena)
{
	const struct named_step *step = &node->key;

	if (node->caller_count)
		qsort(node->callers, node->caller_count, sizeof(struct caller), most_samples_first);
	return (struct caller){ step->symbol ? arena_strdup(arena, step->symbol) : NULL,
				step->srcline ? arena_strdup(arena, step->srcline) : NULL,
				node->samples, node->callers, node->caller_count };
}

/* From the last node to the first, so that each is complete before its parent takes it. */
static struct caller assemble(struct builder *builder, uint64_t samples, struct arena *arena)
{
	struct named_node *nodes = builder->nodes.entries, root = { .samples = samples };
	SCOPED_FREE size_t *counts = xcalloc(builder->nodes.count + 1, sizeof(*counts));

	for (size_t i = 0; i < builder->nodes.count; i++)
		counts[nodes[i].key.parent]++;
	for (size_t i = builder->nodes.count; i--;) {
		uint64_t id = nodes[i].key.parent;
		struct named_node *parent = id ? &nodes[id - 1] : &root;

		if (!parent->callers)
			parent->callers = ARENA_NEW(arena, struct caller, counts[id]);
		parent->callers[parent->caller_count++] = finish_node(&nodes[i], arena);
	}
	return finish_node(&root, arena);
}

const struct caller *caller_tree_build(const struct call_paths *paths, uint64_t group,
				       struct symbols *symbols, struct arena *arena)
{
	SCOPED(builder) builder = { paths, symbols };
	const struct call_node *root = call_paths_root(paths, group);

	if (!root)
		return NULL;
	for (const struct call_node *own = call_paths_node(paths, root->first_caller); own;
	     own = call_paths_node(paths, own->next_sibling)) {
		struct named_step step = { 0, function_name(&builder, &own->key) };

		add_callers(&builder, add_step(&builder, step, own->samples), own);
	}
	struct caller tree = assemble(&builder, root->samples, arena);

	return tree.caller_count == 1 ? tree.callers : arena_copy(arena, &tree, 1, sizeof(tree));
}
