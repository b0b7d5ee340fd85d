// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a recording's binaries say of its data: variables by address, the object that an
 * instruction's pointer leads to, and the type that code gives a new block. Answers are cached.
 * One thread. Types and strings live until symbols_free().
 */
#pragma once

#include "util/symbol/dataflow/block_uses.h"
#include "util/symbol/symbols.h"

struct data_reader;

struct data_reader *data_reader_new(struct symbols *symbols);
void data_reader_free(struct data_reader *reader);

struct code_address {
	const struct mapping *mapping; /* may be NULL */
	uint64_t ip;
};

/* Where one binary's variables lie in a process, or its thread-local ones in a thread. */
struct variable_area {
	struct binary *binary;
	uint64_t bias; /* a recorded address minus a variable's own */
	bool is_tls;
	struct code_address user;
};

/* The area around @addr, which @user touched through @data. That may be NULL. */
bool data_area(struct data_reader *reader, struct code_address user, const struct mapping *data,
	       uint64_t addr, struct variable_area *area);

/* False if no address in @mapping, which may be NULL, can have a variable or a type. */
bool data_has_binary(struct data_reader *reader, const struct mapping *mapping);

/* The first variable with a byte from the recorded address @from up to @to, or NULL. */
const struct variable *data_variable(struct data_reader *reader, const struct variable_area *area,
				     uint64_t from, uint64_t to);

/*
 * What the instruction at @code accesses, if the type of its pointer is known. @caller is its
 * function's return address, or zeroed.
 */
bool data_pointer_target(struct data_reader *reader, struct code_address code,
			 struct code_address caller, struct pointer_target *target);

struct block_request {
	const struct code_address *returns; /* the allocation's return addresses, innermost first */
	size_t depth;
	uint64_t size;
	enum block_shape shape;
};

struct block_type data_block_type(struct data_reader *reader, const struct block_request *block);

/* For @code whose data got no type: adds a remark if a setting of the compiler would give one. */
void data_explain_untyped(struct data_reader *reader, struct code_address code);

/* The struct, class or union called @name in the binary of @code, or NULL. */
const struct data_type *data_find_type(struct data_reader *reader, const struct mapping *code,
				       const char *name);

/* By its DWARF; without that, by its symbol, its binary or its runtime. C if nothing says. */
enum source_language data_language(struct data_reader *reader, struct code_address code);

/* The compiler and the time of build of @code, for the caller to add a path and line to. */
struct declaration_site data_code_site(struct data_reader *reader, struct code_address code);
