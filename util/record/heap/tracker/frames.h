// SPDX-License-Identifier: GPL-2.0-only
/*
 * Steps from a stack frame to its caller's in a few nanoseconds.
 *
 * libgcc's unwinder finds and interprets the .eh_frame program of every frame on every walk, which
 * costs microseconds. But at a given return address the outcome is always the same, and nearly
 * always simple. After "push %rbp; push %rbx; sub $24,%rsp" it is: the caller's stack pointer (the
 * CFA) is ours + 48, the return address lies at CFA - 8, and the frame pointer at CFA - 16. Such a
 * rule is worked out once and cached. Any other frame, as that of a signal, is left to libgcc.
 *
 * The libraries that cache like this allocate or have thread-local variables: see next.h.
 * Safe in any thread and in a signal handler.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "util/base/macros.h"

struct frame_cursor {
	uintptr_t ip;
	const char *sp, *fp;
};

enum frame_kind {
	FRAME_UNUSUAL, /* no rule describes it */
	FRAME_OUTERMOST,
	FRAME_FROM_SP,
	FRAME_FROM_FP,
};

union frame_rule {
	struct {
		uint32_t kind : 8, cfa_offset : 24;
		int16_t ip_slot,
			fp_slot; /* in words from the CFA; 0 if the register is unchanged */
	};
	uint64_t bits;
};

/* A reader that races with a writer sees a @check that does not fit the @rule, and misses. */
struct frame_cache_entry {
	_Atomic uint64_t check; /* the key xor the rule */
	_Atomic uint64_t rule;
};

enum {
	FRAME_CACHE_BITS = 12
};

struct frame_cache {
	_Alignas(128) _Atomic uint64_t generation;
	struct frame_cache_entry sets[1 << FRAME_CACHE_BITS][2];
};

extern struct frame_cache frame_cache;

/* Works out the rule for the return address @ip, and caches it in @set. */
union frame_rule frame_learn(uintptr_t ip, uint64_t key, struct frame_cache_entry *set);

/* Call it when code is unloaded, before other code can take its place. */
static inline void frame_forget_all(void)
{
	frame_cache.generation += UINT64_C(0xc2b2ae3d27d4eb4f);
}

#define ALWAYS_INLINE __attribute__((always_inline)) inline

/* The registers' numbers are DWARF's. */
#if defined(__x86_64__)
enum {
	FRAME_FP_REGISTER = 6,
	FRAME_SP_REGISTER = 7
};

static ALWAYS_INLINE bool frame_start(struct frame_cursor *frame)
{
	__asm__ volatile("mov %%rbp, %0; mov %%rsp, %1; lea 0(%%rip), %2"
			 : "=r"(frame->fp), "=r"(frame->sp), "=r"(frame->ip));
	return true;
}

static inline uintptr_t frame_plain_address(uintptr_t ip)
{
	return ip;
}
#elif defined(__aarch64__)
enum {
	FRAME_FP_REGISTER = 29,
	FRAME_SP_REGISTER = 31
};

static ALWAYS_INLINE bool frame_start(struct frame_cursor *frame)
{
	__asm__ volatile("mov %0, x29; mov %1, sp; adr %2, ."
			 : "=r"(frame->fp), "=r"(frame->sp), "=r"(frame->ip));
	return true;
}

/* Hint 7 (XPACLRI) strips a pointer authentication code, and does nothing on older cores. */
static inline uintptr_t frame_plain_address(uintptr_t ip)
{
	register uintptr_t link __asm__("x30") = ip;

	__asm__("hint 7" : "+r"(link));
	return link;
}
#else
enum {
	FRAME_FP_REGISTER = 1000,
	FRAME_SP_REGISTER
};

/* Gives the frame of the calling function. False on processors where libgcc does it all. */
static inline bool frame_start(struct frame_cursor *frame UNUSED)
{
	return false;
}

static inline uintptr_t frame_plain_address(uintptr_t ip)
{
	return ip;
}
#endif

static inline union frame_rule frame_rule_at(uintptr_t ip)
{
	uint64_t key = ip * UINT64_C(0x9e3779b97f4a7c15) +
		       atomic_load_explicit(&frame_cache.generation, memory_order_relaxed);
	struct frame_cache_entry *set =
		frame_cache.sets[(ip ^ ip >> FRAME_CACHE_BITS) % COUNT_OF(frame_cache.sets)];

	for (int way = 0; way < 2; way++) {
		uint64_t bits = atomic_load_explicit(&set[way].rule, memory_order_relaxed);

		if (LIKELY((atomic_load_explicit(&set[way].check, memory_order_relaxed) ^ bits) ==
			   key))
			return (union frame_rule){ .bits = bits };
	}
	return frame_learn(ip, key, set);
}

/* Moves @frame to its caller, unless it returns FRAME_UNUSUAL or FRAME_OUTERMOST. */
static inline enum frame_kind frame_step(struct frame_cursor *frame)
{
	union frame_rule rule = frame_rule_at(frame->ip);

	if (UNLIKELY(rule.kind < FRAME_FROM_SP))
		return rule.kind;
	frame->sp = (rule.kind == FRAME_FROM_SP ? frame->sp : frame->fp) + rule.cfa_offset;
	const uintptr_t *cfa = (const uintptr_t *)frame->sp;

	if (rule.fp_slot)
		memcpy(&frame->fp, &cfa[rule.fp_slot], sizeof(frame->fp));
	frame->ip = frame_plain_address(cfa[rule.ip_slot]);
	return frame->ip ? rule.kind : FRAME_OUTERMOST;
}
