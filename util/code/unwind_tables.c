// SPDX-License-Identifier: GPL-2.0-only
#include "util/code/unwind_tables.h"

#include <dwarf.h>

#include "util/base/scoped.h"
#include "util/code/elf_section.h"

enum {
	MAX_RULES = 1 << 15, /* then the cache starts afresh */
	MAX_OPS = 32,
	WORD_BYTES = 8,
};

struct cached_rule {
	uint64_t key;
	const struct unwind_rule *rule;
};

static struct unwind_expression register_plus(struct unwind_tables *tables, int number,
					      int64_t offset, bool is_slot)
{
	Dwarf_Op op = { DW_OP_bregx, number, offset };

	return (struct unwind_expression){ arena_copy(&tables->arena, &op, 1, sizeof(op)), 1,
					   is_slot };
}

/* An expression that is too long becomes an empty one, which has no value. */
static struct unwind_expression keep(struct unwind_tables *tables, const Dwarf_Op *ops,
				     size_t count, bool is_slot)
{
	if (!count || count > MAX_OPS)
		return (struct unwind_expression){ 0 };
	return (struct unwind_expression){ arena_copy(&tables->arena, ops, count, sizeof(*ops)),
					   count, is_slot };
}

enum register_fate {
	REGISTER_UNDEFINED,
	REGISTER_UNCHANGED,
	REGISTER_RESTORED,
};

static enum register_fate read_register(struct unwind_tables *tables, Dwarf_Frame *frame,
					int number, struct unwind_expression *expression)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count))
		return REGISTER_UNDEFINED;
	if (!count)
		return ops ? REGISTER_UNDEFINED : REGISTER_UNCHANGED;
	bool is_value = ops[count - 1].atom == DW_OP_stack_value;

	if (ops->atom == DW_OP_regx && ops->number < REGISTER_COUNT)
		*expression = register_plus(tables, (int)ops->number, 0, false);
	else
		*expression = keep(tables, ops, count - is_value, !is_value);
	return REGISTER_RESTORED;
}

/* Only a signal frame restores the registers that a call may change. */
static void read_registers(struct unwind_tables *tables, Dwarf_Frame *frame,
			   struct unwind_rule *rule)
{
	uint32_t wanted = rule->is_signal_frame ? UINT32_MAX : tables->set->preserved_registers;
	struct unwind_expression found[REGISTER_COUNT];
	size_t count = 0;

	for (; wanted; wanted &= wanted - 1) {
		int number = __builtin_ctz(wanted);

		if (read_register(tables, frame, number, &found[count]) == REGISTER_RESTORED) {
			rule->restored |= 1u << number;
			count++;
		}
	}
	rule->registers = count ? arena_copy(&tables->arena, found, count, sizeof(*found)) : NULL;
}

/* AArch64 code keeps the CFA relative to the stack pointer even after it has linked its frame. */
static bool links_frame(const struct instruction_set *set, const struct unwind_rule *rule)
{
	return rule->restored >> set->frame_pointer & 1 && rule->return_address.is_slot &&
	       (rule->needs_frame_pointer || set->link_register != NO_REGISTER);
}

static bool starts_from(const struct unwind_expression *expression, int number)
{
	const Dwarf_Op *first = expression->ops;

	return (first->atom == DW_OP_bregx && first->number == (unsigned)number) ||
	       first->atom == DW_OP_breg0 + number;
}

static bool rule_from_cfi(struct unwind_tables *tables, Dwarf_CFI *cfi, uint64_t addr,
			  struct unwind_rule *rule)
{
	SCOPED_FREE Dwarf_Frame *frame = NULL;
	Dwarf_Op *ops;
	size_t count;

	if (!cfi || dwarf_cfi_addrframe(cfi, addr, &frame) || dwarf_frame_cfa(frame, &ops, &count))
		return false;
	*rule = (struct unwind_rule){ .frame_address = keep(tables, ops, count, false) };
	int column = dwarf_frame_info(frame, NULL, NULL, &rule->is_signal_frame);

	if (column < 0 || column >= REGISTER_COUNT || !rule->frame_address.count)
		return false;
	enum register_fate fate = read_register(tables, frame, column, &rule->return_address);

	if (fate == REGISTER_UNCHANGED && column == tables->set->link_register)
		rule->return_address = register_plus(tables, column, 0, false);
	rule->return_column = (int8_t)column;
	read_registers(tables, frame, rule);
	rule->needs_frame_pointer = starts_from(&rule->frame_address, tables->set->frame_pointer);
	rule->links_frame = links_frame(tables->set, rule);
	return rule->return_address.count;
}

/*
 * On x86 the call has pushed the return address above the frame. On AArch64 a Go function saves
 * the link register at the bottom of its frame, if it has one.
 */
static bool rule_from_go(struct unwind_tables *tables, const struct go_function *function,
			 uint64_t addr, struct unwind_rule *rule)
{
	const struct instruction_set *set = tables->set;
	bool pushed = set->link_register == NO_REGISTER;
	uint32_t size;

	if (function->ends_stack || !go_table_frame_size(&tables->go, function, addr, &size))
		return false;
	*rule = (struct unwind_rule){
		.frame_address = register_plus(tables, set->stack_pointer,
					       (int64_t)size + (pushed ? WORD_BYTES : 0), false),
		.return_address =
			pushed || size ?
				register_plus(tables, set->stack_pointer, pushed ? size : 0, true) :
				register_plus(tables, set->link_register, 0, false),
		.return_column = NO_REGISTER,
		.links_frame = size,
	};
	return true;
}

static void open_tables(struct unwind_tables *tables)
{
	if (tables->opened)
		return;
	tables->opened = true;
	tables->eh_frame = dwarf_getcfi_elf(tables->elf);
	go_table_read(&tables->go, tables->elf);
}

static Dwarf_CFI *debug_frame(struct unwind_tables *tables)
{
	if (!tables->debug_frame_opened && !tables->skips_debug_frame &&
	    elf_section_named(tables->elf, ".debug_frame"))
		tables->dwarf = dwarf_begin_elf(tables->elf, DWARF_C_READ, NULL);
	tables->debug_frame_opened = true;
	return dwarf_getcfi(tables->dwarf);
}

static bool find_rule(struct unwind_tables *tables, uint64_t addr, struct unwind_rule *rule)
{
	struct go_function function;

	open_tables(tables);
	if (go_table_function(&tables->go, addr, &function))
		return rule_from_go(tables, &function, addr, rule);
	return rule_from_cfi(tables, tables->eh_frame, addr, rule) ||
	       (!tables->go.function_count &&
		rule_from_cfi(tables, debug_frame(tables), addr, rule));
}

const struct unwind_rule *unwind_tables_rule(struct unwind_tables *tables, uint64_t addr)
{
	struct cached_rule *cached = HASH_FIND(&tables->rules, struct cached_rule, &addr);
	struct unwind_rule rule;

	if (cached)
		return cached->rule;
	if (tables->rules.count == MAX_RULES) {
		hash_table_clear(&tables->rules);
		arena_fini(&tables->arena);
	}
	cached = HASH_INSERT(&tables->rules, struct cached_rule, &addr);
	if (find_rule(tables, addr, &rule))
		cached->rule = arena_copy(&tables->arena, &rule, 1, sizeof(rule));
	return cached->rule;
}

const struct go_table *unwind_tables_go(struct unwind_tables *tables)
{
	open_tables(tables);
	return &tables->go;
}

void unwind_tables_fini(struct unwind_tables *tables)
{
	dwarf_cfi_end(tables->eh_frame);
	dwarf_end(tables->dwarf);
	hash_table_fini(&tables->rules);
	arena_fini(&tables->arena);
}
