// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/dataflow/function.h"

#include "util/base/scoped.h"
#include "util/code/jump_table.h"
#include "util/symbol/dwarf/debug_info.h"
#include "util/symbol/types/type_reader.h"

enum {
	MAX_INSTRUCTIONS = 1 << 17,
	/* For one call, over the callee and all that it calls. */
	MAX_CALLEE_BYTES = 2048,
};

static void decode_range(struct function *function, uint64_t address, uint64_t end)
{
	const struct instruction_set *set = function->binary->instruction_set;
	struct cursor in = elf_file_bytes_at(&function->binary->image, address);
	struct instruction instruction;

	if (function->code.list.count && ARRAY_LAST(&function->code.list)->end > address)
		return;
	while (address < end && in.left && function->instructions.count < MAX_INSTRUCTIONS &&
	       set->decode(in.next, MIN(in.left, INSTRUCTION_MAX_SIZE), address, &instruction)) {
		spans_add(&function->code, address, address + instruction.length,
			  function->instructions.count);
		ARRAY_PUSH(&function->instructions, instruction);
		cursor_bytes(&in, instruction.length);
		address += instruction.length;
	}
}

static void link_jumps(struct function *function)
{
	ARRAY_FOR_EACH(instruction, &function->instructions) {
		size_t target;

		if ((instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_JUMP) &&
		    function_position(function, instruction->target, &target))
			spans_add(&function->jumps, target, target + 1,
				  instruction - function->instructions.items);
	}
	spans_sort(&function->jumps);
}

static bool mark_target(void *context, uint64_t address)
{
	struct function *function = context;
	size_t position;

	return function_position(function, address, &position) &&
	       (function->indirect.is_target[position] = true);
}

static void follow_constants(struct function *function, const struct instruction *instruction)
{
	uint64_t addresses[JUMP_TABLE_MAX_CANDIDATES];

	for (size_t i = jump_table_candidates(instruction, addresses); i--;) {
		struct jump_table table = {
			addresses[i], elf_file_bytes_at(&function->binary->image, addresses[i])
		};

		jump_table_walk(&table, mark_target, function);
	}
}

static bool is_idle(const struct instruction *instruction)
{
	return instruction->flow == FLOW_NEXT && !instruction->changes && !instruction->has_operand;
}

/* Code that nothing else leads to, other than the padding before a label. */
static void mark_orphans(struct function *function)
{
	bool reached = false;

	for (size_t position = 0; position < function->instructions.count; position++) {
		reached = (reached && function_falls_into(function, position)) ||
			  function_address(function, position) == function->entry ||
			  spans_find(&function->jumps, position);
		if (!reached && !is_idle(&function->instructions.items[position]))
			reached = function->indirect.is_target[position] = true;
	}
}

/* Where `switch` and computed `goto` lead. A false target costs a name, a missed one misnames. */
static void find_indirect_targets(struct function *function)
{
	function->indirect.is_target = xcalloc(function->instructions.count, sizeof(bool));
	ARRAY_FOR_EACH(instruction, &function->instructions)
		if (instruction->flow == FLOW_INDIRECT_JUMP)
			ARRAY_PUSH(&function->indirect.jumps,
				   instruction - function->instructions.items);
	if (!function->indirect.jumps.count)
		return;
	mark_orphans(function);
	ARRAY_FOR_EACH(instruction, &function->instructions)
		follow_constants(function, instruction);
}

static void decode(struct function *function, struct spans *ranges)
{
	function->entry = ranges->list.count ? ranges->list.items->start : 0;
	spans_sort(ranges);
	ARRAY_FOR_EACH(range, &ranges->list)
		decode_range(function, range->start, range->end);
	function->callee_changes = xcalloc(function->instructions.count, sizeof(uint32_t));
	link_jumps(function);
	find_indirect_targets(function);
}

bool function_load(struct function *function, struct binary *binary, uint64_t address)
{
	const struct compile_unit *unit =
		debug_info_unit_of_code(binary_debug_info(binary), address);
	Dwarf_Die *die = unit ? unit_find(unit, &unit->functions, address) : NULL;
	SCOPED(spans) ranges = { 0 };

	if (!die || !binary->instruction_set)
		return false;
	if (function->die.addr == die->addr)
		return true;
	function_fini(function);
	*function = (struct function){ binary, unit, *die, die_language(die, LANGUAGE_C) };
	spans_add_code(&ranges, die, 0);
	decode(function, &ranges);
	locals_read(&function->locals, die);
	return true;
}

bool function_load_code(struct function *function, struct binary *binary, uint64_t address)
{
	SCOPED(spans) ranges = { 0 };
	struct symbol symbol;

	if (!binary->instruction_set || !binary_find_symbol(binary, address, &symbol))
		return false;
	function_fini(function);
	*function = (struct function){ binary };
	spans_add(&ranges, address - symbol.offset, address - symbol.offset + symbol.size, 0);
	decode(function, &ranges);
	return true;
}

bool function_position(const struct function *function, uint64_t address, size_t *position)
{
	const struct address_span *span = spans_find(&function->code, address);

	*position = span ? span->value : 0;
	return span && span->start == address;
}

bool function_falls_into(const struct function *function, size_t position)
{
	const struct address_span *code = function->code.list.items;

	if (!position || position >= function->instructions.count ||
	    code[position - 1].end != code[position].start)
		return false;
	enum flow flow = function->instructions.items[position - 1].flow;

	return flow == FLOW_NEXT || flow == FLOW_BRANCH || flow == FLOW_CALL;
}

uint32_t function_changes(const struct function *function, size_t position)
{
	const struct instruction *instruction = &function->instructions.items[position];
	const struct instruction_set *set = function->binary->instruction_set;

	if (instruction->flow != FLOW_CALL)
		return instruction->changes;
	/* Go's callees save nothing, and return their results in many registers. */
	return ~(function->language == LANGUAGE_GO ? UINT32_C(1) << set->stack_pointer :
						     set->preserved_registers);
}

static uint32_t changes_of_code(struct binary *binary, uint64_t start, uint64_t *budget)
{
	const struct symtab *symtab = binary_symtab(binary);
	const struct address_span *span = start ? spans_find(&symtab->spans, start) : NULL;
	struct instruction instruction;
	uint32_t changes = 0;

	if (!span || !symtab_entry(symtab, span)->sized || span->end - span->start > *budget)
		return UINT32_MAX;
	*budget -= span->end - span->start;
	struct cursor in = elf_file_bytes_at(&binary->image, span->start);

	for (uint64_t at = span->start; at < span->end && changes != UINT32_MAX;
	     at += instruction.length) {
		if (!in.left ||
		    !binary->instruction_set->decode(in.next, MIN(in.left, INSTRUCTION_MAX_SIZE),
						     at, &instruction))
			return UINT32_MAX;
		cursor_bytes(&in, instruction.length);
		changes |= instruction.changes;
		if (instruction.flow != FLOW_NEXT && instruction.flow != FLOW_END &&
		    (instruction.target < span->start || instruction.target >= span->end))
			changes |= changes_of_code(binary, instruction.target, budget);
	}
	return changes;
}

uint32_t function_callee_changes(const struct function *function, size_t position)
{
	uint32_t *known = &function->callee_changes[position];
	uint64_t budget = MAX_CALLEE_BYTES;

	if (!*known)
		*known = changes_of_code(function->binary,
					 function->instructions.items[position].target, &budget) |
			 UINT32_C(1) << function->binary->instruction_set->stack_pointer;
	return *known;
}

int function_stored(const struct function *function, size_t position)
{
	const struct instruction *instruction = &function->instructions.items[position];
	bool is_whole = instruction->operand.size == function->binary->image.address_size;

	return instruction->effect.kind == EFFECT_STORE && is_whole ? instruction->effect.target :
								      NO_REGISTER;
}

bool function_slot(const struct function *function, const struct memory_operand *operand,
		   struct storage *slot)
{
	const struct instruction_set *set = function->binary->instruction_set;
	const struct formula *address = &operand->address;

	*slot = (struct storage){ address->base, true, address->displacement };
	return address->index == NO_REGISTER && !operand->thread_local &&
	       (address->base == set->stack_pointer || address->base == set->frame_pointer);
}

bool function_overwrites(const struct function *function, size_t position, struct storage slot)
{
	const struct instruction *instruction = &function->instructions.items[position];
	struct storage written;

	return instruction->has_operand && instruction->operand.writes &&
	       function_slot(function, &instruction->operand, &written) &&
	       written.base == slot.base &&
	       written.offset < slot.offset + function->binary->image.address_size &&
	       slot.offset < written.offset + instruction->operand.size;
}

struct storage function_frame_address(const struct function *function, size_t position)
{
	struct binary *binary = function->binary;
	uint64_t address = function_address(function, position);
	SCOPED_FREE Dwarf_Frame *frame = NULL;
	Dwarf_Op *ops;
	size_t count;

	if (!binary->unwind_tables)
		binary->unwind_tables = dwarf_getcfi_elf(binary->image.elf);
	if (dwarf_cfi_addrframe(binary->unwind_tables, address, &frame) &&
	    dwarf_cfi_addrframe(dwarf_getcfi(binary->debug_info->dwarf), address, &frame))
		return (struct storage){ NO_REGISTER };
	if (dwarf_frame_cfa(frame, &ops, &count) || count != 1 || ops->atom != DW_OP_bregx ||
	    ops->number >= REGISTER_COUNT)
		return (struct storage){ NO_REGISTER };
	return (struct storage){ (int)ops->number, true, (int64_t)ops->number2 };
}

const char *function_callee_name(const struct function *function, size_t position)
{
	uint64_t target = function->instructions.items[position].target;
	struct symbol symbol;

	return target && binary_find_symbol(function->binary, target, &symbol) ? symbol.name : NULL;
}

/* "pthread_mutex_lock@plt" is "___pthread_mutex_lock@@GLIBC_2.2.5". */
static bool is_same_import(const char *imported, const char *defined)
{
	imported += strspn(imported, "_");
	defined += strspn(defined, "_");
	size_t length = strcspn(imported, "@");

	return length && length == strcspn(defined, "@") && !strncmp(imported, defined, length);
}

bool function_calls(const struct function *function, size_t position, const struct function *callee)
{
	const struct instruction *call = &function->instructions.items[position];
	const struct relocation *slot = NULL;
	const char *name = function_callee_name(function, position);
	struct symbol symbol;

	if (call->flow != FLOW_CALL || !binary_find_symbol(callee->binary, callee->entry, &symbol))
		return false;
	if (call->has_operand && call->operand.address.from_ip)
		slot = relocations_find(binary_relocations(function->binary),
					call->operand.address.displacement);
	if (function->binary == callee->binary &&
	    (slot ? slot->value : call->target) == callee->entry)
		return true;
	return slot ? is_same_import(slot->name, symbol.name) :
		      name && strstr(name, "@plt") && is_same_import(name, symbol.name);
}

Dwarf_Die *function_callee(const struct function *function, size_t position)
{
	uint64_t target = function->instructions.items[position].target;
	const char *name = function_callee_name(function, position);
	const struct compile_unit *unit = NULL;

	/* A stub belongs to no unit, and looking for one would read the head of them all. */
	if (name && !strstr(name, "@plt"))
		unit = debug_info_unit_of_code(function->binary->debug_info, target);
	return unit ? unit_find(unit, &unit->functions, target) : NULL;
}

void function_fini(struct function *function)
{
	ARRAY_FREE(&function->instructions);
	spans_fini(&function->code);
	spans_fini(&function->jumps);
	ARRAY_FREE(&function->indirect.jumps);
	free(function->indirect.is_target);
	free(function->callee_changes);
	locals_fini(&function->locals);
}
