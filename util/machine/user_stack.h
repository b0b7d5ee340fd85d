// SPDX-License-Identifier: GPL-2.0-only
/* Lets call chains use an unwinder, though that needs the binaries and so lives in a later layer.
 */
#pragma once

#include "util/perfdata/sample_record.h"

struct user_stack {
	const struct sample_record *sample;
	uint64_t register_mask; /* the event's sample_regs_user */
	uint64_t ip; /* where user code was left, in case the registers do not say; or 0 */
	uint32_t owner;
	uint64_t time_ns;
};

struct user_stack_reader {
	/* Fills @ips with the user IP and then return addresses; returns how many. Thread-safe. */
	size_t (*unwind)(void *self, const struct user_stack *stack, uint64_t *ips, size_t room);
	void *self;
};
