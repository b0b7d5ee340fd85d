// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/data.h"

#include "util/base/scoped.h"
#include "util/symbol/dataflow/trace.h"
#include "util/symbol/dwarf/debug_info.h"
#include "util/symbol/missing_names.h"
#include "util/symbol/own_code.h"
#include "util/symbol/placement.h"

struct data_reader {
	struct symbols *symbols;
	struct placements *placements;
	struct variables variables;
	struct function function; /* the latest that was needed */
	struct hash_table operands, arguments, calls;
};

struct code_key {
	struct binary *binary;
	uint64_t address;
};

struct known_operand {
	struct code_key key;
	struct value address;
	struct pointer_target target; /* without a type if it is unknown */
};

struct known_argument {
	struct call_key {
		struct code_key access, caller;
	} key;
	struct pointer_target target; /* without a type if it is unknown */
};

struct known_call {
	struct code_key key;
	struct block_uses uses;
};

struct data_reader *data_reader_new(struct symbols *symbols)
{
	struct data_reader *reader = xcalloc(1, sizeof(*reader));

	reader->symbols = symbols;
	reader->placements = symbols_placements(symbols);
	return reader;
}

void data_reader_free(struct data_reader *reader)
{
	variables_fini(&reader->variables);
	function_fini(&reader->function);
	hash_table_fini(&reader->operands);
	hash_table_fini(&reader->arguments);
	hash_table_fini(&reader->calls);
	free(reader);
}

static struct code_key key_of(struct data_reader *reader, struct code_address code)
{
	struct placement at = placements_find(reader->placements, code.mapping);

	return (struct code_key){ at.binary, at.binary ? code.ip - at.bias : 0 };
}

static const struct compile_unit *unit_of(struct code_key code)
{
	return code.binary ? debug_info_unit_of_code(binary_debug_info(code.binary), code.address) :
			     NULL;
}

static struct pointer_target target_of(struct binary *binary, struct value address, uint32_t size)
{
	struct pointer_target target = { address.object, address.offset, address.stride };

	if (address.base != BASE_OBJECT || !pointer_target_settle(&target, size))
		return (struct pointer_target){ 0 };
	if (address.object.is_local)
		target.declared = debug_info_declaration(
			binary->debug_info, &address.object.variable, &binary->context->arena);
	return target;
}

/* The instruction at @address, if it accesses one place; else NULL. */
static const struct instruction *plain_access(const struct function *function, uint64_t address,
					      size_t *position)
{
	if (!function_position(function, address, position))
		return NULL;
	const struct instruction *instruction = &function->instructions.items[*position];

	return instruction->has_operand && !instruction->has_second && !instruction->repeats ?
		       instruction :
		       NULL;
}

static void trace_operand(struct data_reader *reader, struct known_operand *known)
{
	struct code_facts facts = { &reader->function, &reader->variables };
	size_t position;

	if (!known->key.binary ||
	    !function_load(&reader->function, known->key.binary, known->key.address))
		return;
	const struct instruction *instruction =
		plain_access(&reader->function, known->key.address, &position);

	if (!instruction)
		return;
	known->address = code_facts_in_tls(&facts, trace_address(&facts, position));
	known->target = target_of(known->key.binary, known->address, instruction->operand.size);
}

/*
 * In pthread_mutex_lock(&queue->lock), the callee accesses its first argument plus a constant, and
 * the caller knows what it passed. The callee needs no DWARF.
 */
static struct pointer_target trace_argument(struct data_reader *reader, const struct call_key *key)
{
	SCOPED(function) callee = { 0 };
	struct function *caller = &reader->function;
	size_t position, call;

	if (!function_load(caller, key->caller.binary, key->caller.address - 1) ||
	    !function_position(caller, key->caller.address, &call) || !call-- ||
	    !function_load_code(&callee, key->access.binary, key->access.address) ||
	    !function_calls(caller, call, &callee))
		return (struct pointer_target){ 0 };
	const struct instruction *instruction =
		plain_access(&callee, key->access.address, &position);
	struct value inner =
		instruction ? trace_address(&(struct code_facts){ &callee, &reader->variables },
					    position) :
			      value_unknown(0);
	int number = value_argument_register(&inner);

	if (number == NO_REGISTER)
		return (struct pointer_target){ 0 };
	struct value address =
		trace_content(&(struct code_facts){ caller, &reader->variables }, number, call);

	address.offset += inner.offset;
	return target_of(caller->binary, address, instruction->operand.size);
}

static const struct known_operand *operand_at(struct data_reader *reader, struct code_address code)
{
	struct code_key key = key_of(reader, code);
	struct known_operand *known = HASH_FIND(&reader->operands, struct known_operand, &key);

	if (!known) {
		known = HASH_INSERT(&reader->operands, struct known_operand, &key);
		trace_operand(reader, known);
	}
	return known;
}

bool data_pointer_target(struct data_reader *reader, struct code_address code,
			 struct code_address caller, struct pointer_target *target)
{
	struct call_key key = { key_of(reader, code), key_of(reader, caller) };

	*target = operand_at(reader, code)->target;
	const struct data_type *type = target->object.type;

	if (!key.access.binary || !key.caller.binary ||
	    (type && !type->is_whole && !type->is_library))
		return type;
	struct known_argument *known = HASH_FIND(&reader->arguments, struct known_argument, &key);

	if (!known) {
		known = HASH_INSERT(&reader->arguments, struct known_argument, &key);
		known->target = trace_argument(reader, &key);
	}
	if (known->target.object.type && (!type || known->target.object.type->size >= type->size))
		*target = known->target;
	return target->object.type;
}

static bool is_inside(struct placement at, uint64_t addr)
{
	if (!at.binary)
		return false;
	if (at.binary->image.elf)
		return elf_file_segment(&at.binary->image, PT_LOAD, addr - at.bias);
	return spans_find(&binary_symtab(at.binary)->spans, addr - at.bias);
}

bool data_has_binary(struct data_reader *reader, const struct mapping *mapping)
{
	struct binary *binary = placements_find(reader->placements, mapping).binary;

	return binary && (binary->image.elf || binary_symtab(binary)->entries.count);
}

bool data_area(struct data_reader *reader, struct code_address user, const struct mapping *data,
	       uint64_t addr, struct variable_area *area)
{
	struct placement at = placements_find(reader->placements, data);

	/*
	 * A recording need not hold data mappings, the kernel's seldom covers its data, and a
	 * program may have moved its own to huge pages. But the binary whose code runs is certainly
	 * loaded.
	 */
	if (!is_inside(at, addr))
		at = placements_find(reader->placements, user.mapping);
	*area = (struct variable_area){ at.binary, at.bias, false, user };
	if (is_inside(at, addr))
		return true;
	const struct known_operand *known = operand_at(reader, user);

	*area = (struct variable_area){ known->key.binary, addr - known->address.offset, true,
					user };
	return known->address.base == BASE_TLS && !known->address.stride;
}

const struct variable *data_variable(struct data_reader *reader, const struct variable_area *area,
				     uint64_t from, uint64_t to)
{
	struct code_key user = key_of(reader, area->user);
	struct variable_query query = { area->binary, area->is_tls,
					user.binary == area->binary ? unit_of(user) : NULL };

	/* A line may begin before a thread-local block does. */
	if (area->is_tls && from < area->bias)
		from = MIN(area->bias, to);
	if (from == to || (area->is_tls && from < area->bias))
		return NULL;
	return variables_first(&reader->variables, &query, from - area->bias, to - area->bias);
}

static const struct block_uses *uses_at(struct data_reader *reader, struct code_address code)
{
	struct code_facts facts = { &reader->function, &reader->variables };
	struct code_key key = key_of(reader, code);
	struct known_call *known = HASH_FIND(&reader->calls, struct known_call, &key);

	if (known)
		return &known->uses;
	known = HASH_INSERT(&reader->calls, struct known_call, &key);
	if (key.binary && function_load(&reader->function, key.binary, key.address - 1))
		block_uses_find(&known->uses, &facts, key.address);
	return &known->uses;
}

/* These hand on the block of the call below them, whether or not DWARF shows it. */
static bool is_library_allocator(struct data_reader *reader, struct code_address code)
{
	static const char *const parts[] = {
		"operator new", "_Znw",		  "_Zna",	"__rust_", "__rdl_",
		"alloc::alloc", "alloc::raw_vec", "sys::alloc", "5alloc",
	};
	struct symbol symbol;

	if (!symbols_find(reader->symbols, code.mapping, code.ip - 1, &symbol))
		return false;
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (strstr(symbol.name, parts[i]))
			return true;
	return false;
}

struct block_type data_block_type(struct data_reader *reader, const struct block_request *block)
{
	for (size_t i = 0; i < block->depth; i++) {
		const struct block_uses *uses = uses_at(reader, block->returns[i]);
		struct block_type found = block_uses_choose(uses, block->size, block->shape);

		if (found.type)
			return found;
		if ((uses->count || !uses->is_returned) &&
		    !is_library_allocator(reader, block->returns[i]))
			break;
	}
	return (struct block_type){ 0 };
}

void data_explain_untyped(struct data_reader *reader, struct code_address code)
{
	struct code_key key = key_of(reader, code);
	const struct compile_unit *unit = unit_of(key);
	struct binary *binary = key.binary;
	struct source_frame own;
	struct symbol symbol;

	if (!binary || !binary->debug_info || binary->debug_info->is_faulty ||
	    binary->lack_explained || (unit && !unit->is_lines_only))
		return;
	/* Stubs and the toolchain's own code have no DWARF however the program is built. */
	if (!binary_find_symbol(binary, key.address, &symbol) || strstr(symbol.name, "@plt") ||
	    !own_code_at(reader->symbols, code.mapping, code.ip, &own))
		return;
	missing_names_explain(binary->context->notes, &binary->image, binary->search.path,
			      unit ? MISSING_TYPES : MISSING_UNIT);
	binary->lack_explained = true;
}

const struct data_type *data_find_type(struct data_reader *reader, const struct mapping *code,
				       const char *name)
{
	struct binary *binary = placements_find(reader->placements, code).binary;

	return binary && binary_debug_info(binary) ? type_named(&binary->types, name) : NULL;
}

/* Each compiler decorates the names of functions in its own way. */
static enum source_language language_of_symbol(const char *linked)
{
	size_t length = strlen(linked);
	const size_t rust_hash = strlen("17h0123456789abcdefE");

	if (!strncmp(linked, "_R", 2))
		return LANGUAGE_RUST;
	if (!strncmp(linked, "_Z", 2)) {
		const char *suffix = strstr(linked, ".llvm.");

		length = suffix ? (size_t)(suffix - linked) : length;
		return length > rust_hash && !strncmp(linked + length - rust_hash, "17h", 3) ?
			       LANGUAGE_RUST :
			       LANGUAGE_CXX;
	}
	return strstr(linked, "_MOD_") || !strncmp(linked, "MAIN__", 6) ? LANGUAGE_FORTRAN :
									  LANGUAGE_C;
}

enum source_language data_language(struct data_reader *reader, struct code_address code)
{
	struct code_key key = key_of(reader, code);
	const struct compile_unit *unit = unit_of(key);

	if (unit) {
		Dwarf_Die root = unit->root;

		return die_language(&root, LANGUAGE_C);
	}
	if (!key.binary)
		return LANGUAGE_C;
	if (!key.binary->image.elf && placements_runs_java(reader->placements, code.mapping))
		return LANGUAGE_JAVA;
	if (elf_file_is_go(&key.binary->image))
		return LANGUAGE_GO;
	const struct symtab *symtab = binary_symtab(key.binary);
	const struct address_span *span = spans_find(&symtab->spans, key.address);

	return span ? language_of_symbol(symtab_entry(symtab, span)->name) : LANGUAGE_C;
}

struct declaration_site data_code_site(struct data_reader *reader, struct code_address code)
{
	struct code_key key = key_of(reader, code);
	const struct compile_unit *unit = unit_of(key);

	if (!unit)
		return (struct declaration_site){ 0 };
	Dwarf_Die root = unit->root;

	return debug_info_declaration(key.binary->debug_info, &root, &key.binary->context->arena);
}
