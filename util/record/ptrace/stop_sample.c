// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/ptrace/stop_sample.h"

#include "util/base/scoped.h"
#include "util/perfdata/write/encode.h"
#include "util/record/soft/resolve/live_memory.h"

/* A frame starts with its caller's frame pointer and the return address. Callers lie higher. */
static void walk_frames(struct buffer *chain, int32_t tid, const struct cpu_state *state)
{
	uint64_t frame = state->frame_pointer, lowest = state->stack_pointer, words[2];

	buffer_add_u64(chain, PERF_CONTEXT_USER);
	buffer_add_u64(chain, state->ip);
	for (unsigned depth = 1; depth < PERF_MAX_STACK_DEPTH && !state->is_32_bit; depth++) {
		if (frame < lowest || frame % sizeof(*words) ||
		    live_memory_read(tid, frame, words, sizeof(words)) != sizeof(words))
			break;
		buffer_add_u64(chain, words[1]);
		lowest = frame + sizeof(words);
		frame = words[0];
	}
}

void stop_sample_encode(struct buffer *out, const struct perf_event_attr *attr,
			struct sample_record sample, const struct cpu_state *state)
{
	SCOPED(buffer) registers = { 0 };
	SCOPED(buffer) stack = { 0 };
	SCOPED(buffer) chain = { 0 };
	uint8_t *top = buffer_extend(&stack, attr->sample_stack_user);

	stack.size = live_memory_read(sample.tid, state->stack_pointer, top, stack.size);
	for (uint64_t left = attr->sample_regs_user; left; left &= left - 1)
		buffer_add_u64(&registers, cpu_sampled_register(state, __builtin_ctzll(left)));
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		walk_frames(&chain, sample.tid, state);
	sample.ip = state->ip;
	sample.user_regs_abi = state->is_32_bit ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64;
	sample.user_regs = cursor_of(registers.bytes, registers.size, false);
	sample.user_stack = cursor_of(stack.bytes, stack.size, false);
	sample.callchain = cursor_of(chain.bytes, chain.size, false);
	encode_sample(out, attr, PERF_RECORD_MISC_USER, &sample);
}
