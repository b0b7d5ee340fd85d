// SPDX-License-Identifier: GPL-2.0-only
/*
 * An optimized function that ends with a call jumps there instead, and so is on no stack:
 *
 *	serve:    call receive
 *	receive:  ...; jmp pthread_mutex_unlock
 *
 * The unlock seems to be called by serve. But that call names receive, and if receive has only one
 * jump that leaves it, that jump is the missing frame.
 */
#pragma once

#include "util/symbol/symbols.h"

/*
 * The address of that jump, or 0 if no frame is missing or it cannot be told. @callee_ip is in the
 * frame that returns to @return_address.
 */
uint64_t tail_call_find(struct symbols *symbols, const struct mapping *code,
			uint64_t return_address, uint64_t callee_ip);
