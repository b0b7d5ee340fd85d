// SPDX-License-Identifier: GPL-2.0-only
/* What DWARF and the linker say of one place, without following any instruction. */
#pragma once

#include "util/symbol/dataflow/function.h"
#include "util/symbol/dataflow/value.h"
#include "util/symbol/types/variables.h"

/* A function, and the means to look up what it refers to. */
struct code_facts {
	struct function *function;
	struct variables *variables;
};

/* A pointer to what @pointer's type points to; unknown unless that has a size. */
struct value value_of_pointer(const struct data_type *pointer, enum pointer_origin origin,
			      const char *name);

/* The variable that register @base holds at @position; of several, that with the largest target. */
struct value code_facts_in_register(const struct code_facts *facts, size_t position, int base);

/* The address @base + @offset, if a variable of the function lies there at @position. */
struct value code_facts_in_frame(const struct code_facts *facts, size_t position, int base,
				 int64_t offset);

/*
 * The address of a variable, if DWARF says that a pointer to it lies at @base + @offset. OpenMP
 * passes the shared variables of a parallel region so.
 */
struct value code_facts_pointed_from(const struct code_facts *facts, size_t position, int base,
				     int64_t offset);

/* What a pointer-sized load from @address gives. */
struct value code_facts_loaded(const struct code_facts *facts, struct value address);

/* What __tls_get_addr() returns for @argument. */
struct value code_facts_tls_call(const struct code_facts *facts, struct value argument);

/* What a call through the TLS descriptor at @descriptor returns. */
struct value code_facts_tls_descriptor(const struct code_facts *facts, struct value descriptor);

/* Turns an offset from the thread pointer into one in the program's thread-local block. */
struct value code_facts_in_tls(const struct code_facts *facts, struct value address);
