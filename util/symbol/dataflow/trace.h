// SPDX-License-Identifier: GPL-2.0-only
/*
 * Works out what a register holds by walking back through a function, along every path, until it
 * meets a variable of the DWARF or the instruction that set the register. Paths that disagree give
 * an unknown value. The work is bounded.
 */
#pragma once

#include "util/symbol/dataflow/code_facts.h"

/* What register @number holds before the instruction at @position. */
struct value trace_content(const struct code_facts *facts, int number, size_t position);

/* The address of the memory operand of the instruction at @position. */
struct value trace_address(const struct code_facts *facts, size_t position);
