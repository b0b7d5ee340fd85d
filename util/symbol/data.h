// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a recording's binaries say of its data: variables by address, the object that an
 * instruction's pointer leads to, and the type that code gives a new block. Answers are cached.
 * One thread. Types and strings live until symbols_free().
 */
#pragma once

#include "util/symbol/symbols.h"
#include "util/symbol/types/type.h"

struct data_reader;

struct data_reader *data_reader_new(struct symbols *symbols);
void data_reader_free(struct data_reader *reader);

struct code_address {
	const struct mapping *mapping; /* may be NULL */
	uint64_t ip;
};

struct variable {
	const char *name, *module;
	const char *declaration, *declared_at; /* or NULL */
	const struct data_type *type; /* or NULL */
	uint64_t address, size; /* in its binary, or in that binary's thread-local block */
	struct declaration_site declared;
	uint32_t alignment; /* that its declaration or type asks for; 0 without DWARF */
	bool is_library; /* the linker's, a runtime's or a system library's */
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

/* The first variable with a byte from the recorded address @from up to @to, or NULL. */
const struct variable *data_variable(struct data_reader *reader, const struct variable_area *area,
				     uint64_t from, uint64_t to);

enum pointer_origin {
	ORIGIN_VARIABLE, /* @name is the variable's */
	ORIGIN_MEMBER, /* it is that of the struct from which the pointer was loaded */
	ORIGIN_RESULT, /* it is that of the function that returned the pointer */
};

struct pointed_object {
	const struct data_type *type;
	enum pointer_origin origin;
	const char *name; /* or NULL */
	bool is_local; /* the object is the variable @name itself */
	bool may_be_array; /* an offset beyond its size may mean a following element */
};

struct pointer_target {
	struct pointed_object object;
	uint64_t offset; /* of the access in the object */
	int64_t stride; /* of an index that is added to it, or 0 */
	bool in_array; /* the code treats the object as one of several in a row */
	size_t index_step; /* if not 0: that step of the path is an array, indexed at run time */
};

/* Brings @target's offset into its type, for an access of @size bytes. False if it does not fit. */
bool pointer_target_settle(struct pointer_target *target, uint32_t size);

/* What the instruction at @code accesses, if the type of its pointer is known. */
bool data_pointer_target(struct data_reader *reader, struct code_address code,
			 struct pointer_target *target);

enum block_shape {
	SHAPE_ANY,
	SHAPE_SINGLE, /* from a plain new: one object, unless a container asked for it */
	SHAPE_COUNTED, /* from new[]: a count may come first */
};

struct block_request {
	const struct code_address *returns; /* the allocation's return addresses, innermost first */
	size_t depth;
	uint64_t size;
	enum block_shape shape;
};

struct block_type {
	const struct data_type *type; /* of the block or of its elements; or NULL */
	uint64_t offset; /* of the first */
};

struct block_type data_block_type(struct data_reader *reader, const struct block_request *block);

enum source_language data_language(struct data_reader *reader, struct code_address code);
