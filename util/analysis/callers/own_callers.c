// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/callers/own_callers.h"

#include <assert.h>

#include "util/symbol/own_code.h"
#include "util/symbol/stack_unwinder.h"
#include "util/symbol/tail_calls.h"

/* The missing frame may be the own one, and to name its caller instead would mislead. */
static bool follows_gap(struct own_callers *callers, const struct call_step *callee,
			const struct call_step *call)
{
	if (!call->by_frame_pointer)
		return false;
	if (!callers->unwinder)
		callers->unwinder = stack_unwinder_new(callers->machine, callers->symbols);
	return stack_unwinder_hides_caller(callers->unwinder, callee->code, callee->ip);
}

/* Whether @call is own code, or entered some that then jumped to @callee. */
static bool is_own(struct symbols *symbols, const struct call_step *callee,
		   const struct call_step *call, struct own_caller *own)
{
	if (!own_code_may_be_in(call->code))
		return false;
	uint64_t jump = tail_call_find(symbols, call->code, call->ip + 1, callee->ip);

	own->code = call->code;
	own->call = call->ip;
	if (jump && own_code_at(symbols, call->code, jump, &own->source)) {
		own->addr = jump;
		own->is_direct = false;
		return true;
	}
	own->addr = call->ip;
	return own_code_at(symbols, call->code, call->ip, &own->source);
}

/* Returns how many of @callee's samples have an own frame. */
static uint64_t search(struct own_callers *callers, const struct call_node *callee, bool is_sampled)
{
	const struct call_paths *paths = callers->paths;
	uint64_t placed = 0;

	for (const struct call_node *call = call_paths_node(paths, callee->first_caller); call;
	     call = call_paths_node(paths, call->next_sibling)) {
		struct own_caller own = { .is_direct = is_sampled, .samples = call->samples };

		if (follows_gap(callers, &callee->key, &call->key))
			continue;
		if (is_own(callers->symbols, &callee->key, &call->key, &own)) {
			ARRAY_PUSH(&callers->found, own);
			placed += own.samples;
		} else {
			placed += search(callers, call, false);
		}
	}
	assert(placed <= callee->samples);
	return placed;
}

void own_callers_find(struct own_callers *callers, uint64_t group)
{
	const struct call_paths *paths = callers->paths;
	const struct call_node *root = call_paths_root(paths, group);

	callers->found.count = 0;
	if (!root)
		return;
	uint64_t unplaced = root->samples;

	for (const struct call_node *sampled = call_paths_node(paths, root->first_caller); sampled;
	     sampled = call_paths_node(paths, sampled->next_sibling))
		unplaced -= search(callers, sampled, true);
	if (unplaced)
		ARRAY_PUSH(&callers->found, (struct own_caller){ .samples = unplaced });
}

void own_callers_fini(struct own_callers *callers)
{
	stack_unwinder_free(callers->unwinder);
	ARRAY_FREE(&callers->found);
}
