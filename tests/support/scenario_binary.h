// SPDX-License-Identifier: GPL-2.0-only
/* A real program in a scenario, so that its addresses have names. */
#pragma once

#include "tests/support/scenario.h"

/* Where a position-independent program is mapped. */
#define SCENARIO_BINARY_BASE UINT64_C(0x555500000000)

struct scenario_binary {
	ARRAY(uint64_t) functions; /* where each starts, in the order of the symbol table */
};

/* Maps the segments of the ELF file at @path into SCENARIO_PID. */
void scenario_map_binary(struct scenario *s, const char *path, struct scenario_binary *binary);

void scenario_binary_fini(struct scenario_binary *binary);
