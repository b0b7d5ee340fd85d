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
	*snapshot = (struct snapshot){ .pid = sample->pid,
				       .tid = sample->tid,
				       .ip = sample->ip,
				       .stack = sample->user_stack };
	return sample->user_regs_abi == PERF_SAMPLE_REGS_ABI_64 &&
	       registers_read_sampled(&snapshot->registers, &snapshot->ip, set,
				      set->sampled_registers, sample->user_regs);
}
