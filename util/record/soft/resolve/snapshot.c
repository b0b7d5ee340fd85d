// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/resolve/snapshot.h"

void snapshot_request(struct perf_event_attr *attr, const struct instruction_set *set)
{
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = set->sampled_registers;
	attr->sample_stack_user = STACK_COPY_BYTES;
	attr->exclude_kernel = 1;
	attr->exclude_hv = 1;
}

bool snapshot_of(struct snapshot *snapshot, const struct instruction_set *set,
		 const struct sample_record *sample)
{
	struct cursor values = sample->user_regs;

	*snapshot = (struct snapshot){ .pid = sample->pid,
				       .tid = sample->tid,
				       .ip = sample->ip,
				       .stack = sample->user_stack };
	for (int i = 0; i < __builtin_popcountll(set->sampled_registers); i++) {
		int number = set->sampled_order ? set->sampled_order[i] : i;

		snapshot->registers.values[number] = cursor_u64(&values);
		snapshot->registers.known |= 1u << number;
	}
	return sample->user_regs_abi == PERF_SAMPLE_REGS_ABI_64 && !values.overran;
}
