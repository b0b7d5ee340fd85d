// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/tail_calls.h"

enum {
	MAX_FUNCTION_BYTES = 64 << 10,
};

/* 0 unless the call is a direct one. */
static uint64_t called_address(struct symbols *symbols, const struct mapping *code,
			       uint64_t return_address)
{
	const struct instruction_set *set = symbols_code(symbols, code, return_address - 1).set;
	struct instruction call;

	if (!set ||
	    !symbols_instruction(symbols, code, return_address - set->direct_call_length, &call))
		return 0;
	return call.flow == FLOW_CALL && call.length == set->direct_call_length ? call.target : 0;
}

static uint64_t only_exit(struct machine_code code, uint64_t start, uint64_t size)
{
	struct instruction instruction;
	uint64_t exit = 0;

	if (size > MIN(code.size, MAX_FUNCTION_BYTES))
		return 0;
	for (uint64_t at = 0; at < size; at += instruction.length) {
		if (!code.set->decode(code.bytes + at, size - at, start + at, &instruction))
			return 0;
		bool is_direct = instruction.flow == FLOW_JUMP || instruction.flow == FLOW_BRANCH;

		if (is_direct ? instruction.target - start < size :
				instruction.flow != FLOW_INDIRECT_JUMP)
			continue;
		if (exit)
			return 0;
		exit = start + at;
	}
	return exit;
}

uint64_t tail_call_find(struct symbols *symbols, const struct mapping *code,
			uint64_t return_address, uint64_t callee_ip)
{
	uint64_t start = called_address(symbols, code, return_address);
	struct symbol called;

	if (!start || !symbols_find(symbols, code, start, &called) || called.offset ||
	    callee_ip - start < called.size)
		return 0;
	return only_exit(symbols_code(symbols, code, start), start, called.size);
}
