// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/callers/own_callers.h"

#include "util/symbol/own_code.h"
#include "util/symbol/stack_unwinder.h"
#include "util/symbol/tail_calls.h"

/* Telling own code takes some hundred pattern matches, and many lines have the same code. */
struct known_place {
	struct known_place_key {
		const struct mapping *code;
		uint64_t addr, callee_ip;
	} key;
	struct own_place place;
	bool is_set;
};

struct own_place own_callers_at(struct own_callers *callers, const struct mapping *code,
				uint64_t addr)
{
	struct known_place_key key = { code, addr };
	struct known_place *known = HASH_INSERT(&callers->places, struct known_place, &key);

	if (!known->is_set && own_code_at(callers->symbols, code, addr, &known->place.source)) {
		known->place.code = code;
		known->place.addr = addr;
	}
	known->is_set = true;
	return known->place;
}

/* @call may be own code, or have entered some that then jumped to @callee. */
static struct own_place own_call(struct own_callers *callers, const struct call_step *callee,
				 const struct call_step *call)
{
	struct known_place_key key = { call->code, call->ip, callee->ip };
	struct known_place *known = HASH_INSERT(&callers->calls, struct known_place, &key);

	if (!known->is_set && own_code_may_be_in(call->code)) {
		uint64_t jump =
			tail_call_find(callers->symbols, call->code, call->ip + 1, callee->ip);

		if (jump)
			known->place = own_callers_at(callers, call->code, jump);
		if (!known->place.code)
			known->place = own_callers_at(callers, call->code, call->ip);
		known->place.call = call->ip;
	}
	known->is_set = true;
	return known->place;
}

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

struct own_place own_callers_find(struct own_callers *callers, const struct call_paths *paths,
				  const struct counted_chain *chain)
{
	const struct call_step *sampled = call_paths_step(paths, chain->key.first_step), *call;

	for (const struct call_step *callee = sampled;
	     (call = call_paths_step(paths, callee->caller)) && !follows_gap(callers, callee, call);
	     callee = call) {
		struct own_place own = own_call(callers, callee, call);

		own.is_direct = callee == sampled && own.addr == own.call;
		if (own.code)
			return own;
	}
	return (struct own_place){ 0 };
}

void own_callers_fini(struct own_callers *callers)
{
	stack_unwinder_free(callers->unwinder);
	hash_table_fini(&callers->places);
	hash_table_fini(&callers->calls);
}
