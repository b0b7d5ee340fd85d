// SPDX-License-Identifier: GPL-2.0-only
/* Which samples to make from AUX data: perf's --itrace. */
#pragma once

#include <stdint.h>

#include "util/base/error.h"

enum itrace_kind {
	ITRACE_L1D = 1 << 0, /* f */
	ITRACE_LLC = 1 << 1, /* m */
	ITRACE_TLB = 1 << 2, /* t */
	ITRACE_BRANCHES = 1 << 3, /* b */
	ITRACE_REMOTE = 1 << 4, /* a */
	ITRACE_MEMORY = 1 << 5, /* M */
	ITRACE_INSTRUCTIONS = 1 << 6, /* i */
	ITRACE_AUX_OUTPUT = 1 << 7, /* o */
	ITRACE_CYCLES = 1 << 8, /* y */
	ITRACE_CALLS = 1 << 9, /* c */
	ITRACE_RETURNS = 1 << 10, /* r */
	ITRACE_TRANSACTIONS = 1 << 11, /* x */
	ITRACE_PTWRITES = 1 << 12, /* w */
	ITRACE_POWER = 1 << 13, /* p */
	ITRACE_INTERRUPTS = 1 << 14, /* I */
	ITRACE_ERRORS = 1 << 15, /* e */
	ITRACE_CALL_CHAINS = 1 << 16, /* g */
	ITRACE_BRANCH_HISTORY = 1 << 17, /* l */
	ITRACE_DEBUG_LOG = 1 << 18, /* d */
	ITRACE_QUICK = 1 << 19, /* q */
	ITRACE_APPROXIMATE_IPC = 1 << 20, /* A */
	ITRACE_TRACE_TIME = 1 << 21, /* T */
	ITRACE_ADDED_CALL_CHAINS = 1 << 22, /* G */
	ITRACE_ADDED_HISTORY = 1 << 23, /* L */
};

enum {
	ITRACE_MAX_HISTORY = 1024 /* frames of g, or branches of l */
};

enum itrace_unit {
	ITRACE_NANOSECONDS,
	ITRACE_INSTRUCTION_COUNT,
	ITRACE_TICKS,
};

struct itrace {
	uint32_t kinds; /* enum itrace_kind; 0 decodes nothing */
	bool defaulted; /* no letter chose the kinds, so those that a trace lacks go unmentioned */
	bool timeless; /* Z */
	enum itrace_unit unit;
	uint64_t period; /* of i and y */
	unsigned chain_length, history_length; /* of g and l */
	uint64_t skip; /* s: how many samples to leave out at the start */
};

/* "" gives perf's default set. */
bool itrace_parse(struct itrace *itrace, const char *text, struct error *err);

/* The letter that asks for one kind. */
char itrace_letter(enum itrace_kind kind);
