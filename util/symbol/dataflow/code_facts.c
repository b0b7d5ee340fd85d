// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/dataflow/code_facts.h"

#include "util/symbol/types/type_walk.h"
#include "util/symbol/types/virtual_bases.h"

static struct value value_of_object(const struct data_type *type, enum pointer_origin origin,
				    const char *name)
{
	if (!type->size)
		return value_unknown(0);
	return (struct value){ .base = BASE_OBJECT,
			       .object = { .type = type,
					   .origin = origin,
					   .name = name,
					   .may_be_array = !name || strcmp(name, "this") != 0 } };
}

struct value value_of_pointer(const struct data_type *pointer, enum pointer_origin origin,
			      const char *name)
{
	if (!pointer || pointer->kind != TYPE_POINTER)
		return value_unknown(0);
	return value_of_object(type_pointee(pointer), origin, name);
}

/* @name as the programmer wrote it, or NULL if it is the library's or the compiler's own. */
static const char *users_name(const char *name)
{
	static const char rust_capture[] = "_ref__";

	if (name && !strncmp(name, rust_capture, strlen(rust_capture)))
		return name + strlen(rust_capture);
	if (!name || name[0] == '_' || !strcmp(name, "self"))
		return NULL;
	/* Go calls a variable that has moved to the heap "&name". */
	return name + (name[0] == '&');
}

static struct pointed_object captured_object(const struct data_type *type, const char *name,
					     const Dwarf_Die *variable)
{
	return (struct pointed_object){ type, ORIGIN_CAPTURE, name, .is_local = true,
					.variable = *variable };
}

/* The target of the pointer at @place. @variable names the object that holds that, or is NULL. */
static struct value value_at_place(struct scalar_place place, enum pointer_origin origin,
				   const char *name, const char *variable)
{
	const struct data_member *member = place.member;
	struct value value = value_of_pointer(place.type, origin, name);

	if (value.base != BASE_OBJECT)
		return value;
	struct pointed_object *object = &value.object;

	if (place.sequence) {
		if (place.sequence->element)
			value = value_of_object(place.sequence->element, origin, name);
		object->sequence = place.sequence;
		object->alias = users_name(place.sequence_name ? place.sequence_name : variable);
	} else if (member && member->captured) {
		*object = captured_object(object->type, member->name, &member->captured->die);
	} else if (place.type->is_reference || (!member && variable && variable[0] == '&')) {
		object->alias = users_name(member ? member->name : variable);
	} else if (member && object->type->is_whole) {
		object->alias = users_name(member->name);
		object->alias_is_pointer = true;
	}
	return value;
}

static const struct data_type *type_of_local(const struct code_facts *facts, struct local *local)
{
	return type_of(&facts->function->binary->types, &local->die, facts->function->language);
}

static struct value value_of_local(const struct code_facts *facts, struct local *local)
{
	const char *name = die_text(&local->die, DW_AT_name);
	struct scalar_place place =
		type_scalar_place(type_of_local(facts, local), local->piece_offset);
	struct value value = value_at_place(place, ORIGIN_VARIABLE, name, name);

	if (local->captured.addr && value.base == BASE_OBJECT)
		value.object = captured_object(value.object.type, name, &local->captured);
	value.offset = -(uint64_t)local->offset;
	/* Such a pointer is often to a member of what the register really points to. */
	if (local->offset || local->is_inlined_parameter)
		value.object.may_be_array = false;
	return value;
}

struct value code_facts_in_register(const struct code_facts *facts, size_t position, int base)
{
	uint64_t address = function_address(facts->function, position);
	struct value best = value_unknown(0);

	ARRAY_FOR_EACH(local, &facts->function->locals.list) {
		if (local->base != base || local->in_memory || address < local->start ||
		    address >= local->end)
			continue;
		struct value value = value_of_local(facts, local);

		if (value.base == BASE_OBJECT &&
		    (best.base != BASE_OBJECT || value.object.type->size > best.object.type->size))
			best = value;
	}
	return best;
}

static struct value address_of_local(const struct code_facts *facts, struct local *local,
				     uint64_t offset, struct storage frame)
{
	const struct instruction_set *set = facts->function->binary->instruction_set;
	const struct data_type *type = type_of_local(facts, local);
	const char *name = die_text(&local->die, DW_AT_name);
	bool is_fortran = facts->function->language == LANGUAGE_FORTRAN;
	/* Without a frame pointer, that register is one like any other. */
	bool in_frame = local->from_frame_base || local->base == set->stack_pointer ||
			(local->base == set->frame_pointer && frame.base != set->stack_pointer);
	/* Fortran passes arguments by address, and an optimizer may keep that in any register. */
	bool is_argument = is_fortran && dwarf_tag(&local->die) == DW_TAG_formal_parameter;
	bool on_stack = local->is_indirect ? !is_fortran : in_frame && !is_argument;
	bool is_unbounded =
		type->kind == TYPE_ARRAY && !type->count && (local->is_indirect || is_argument);

	if (!is_unbounded && offset >= (local->piece_size ? local->piece_size : type->size))
		return value_unknown(0);
	return (struct value){ .base = BASE_OBJECT,
			       .offset = local->piece_offset + offset,
			       .object = { .type = type,
					   .origin = local->is_indirect && on_stack ?
							     ORIGIN_CAPTURE :
							     ORIGIN_VARIABLE,
					   .name = name,
					   .is_local = on_stack && !local->piece_size,
					   .variable = local->die,
					   .alias = users_name(name) } };
}

/* Looks among the variables that lie at @base + @offset, or else among those whose address does. */
static struct value find_in_memory(const struct code_facts *facts, size_t position,
				   struct storage place, bool is_indirect)
{
	const struct function *function = facts->function;
	const struct instruction_set *set = function->binary->instruction_set;
	uint64_t address = function_address(function, position);
	struct storage frame = { NO_REGISTER };

	if (!function->locals.list.count)
		return value_unknown(0);
	if (place.base == set->stack_pointer || place.base == set->frame_pointer)
		frame = function_frame_address(function, position);
	ARRAY_FOR_EACH(local, &function->locals.list) {
		bool from_frame = local->base == FRAME_ADDRESS && frame.base == place.base;
		int64_t start =
			(int64_t)((uint64_t)local->offset + (from_frame ? frame.offset : 0));

		if (!local->in_memory || local->is_indirect != is_indirect ||
		    (local->base != place.base && !from_frame) || address < local->start ||
		    address >= local->end ||
		    (is_indirect ? place.offset != start : place.offset < start))
			continue;
		struct value value =
			address_of_local(facts, local, (uint64_t)place.offset - start, frame);

		if (value.base == BASE_OBJECT)
			return value;
	}
	return value_unknown(0);
}

struct value code_facts_in_frame(const struct code_facts *facts, size_t position, int base,
				 int64_t offset)
{
	return find_in_memory(facts, position, (struct storage){ base, true, offset }, false);
}

struct value code_facts_pointed_from(const struct code_facts *facts, size_t position, int base,
				     int64_t offset)
{
	return find_in_memory(facts, position, (struct storage){ base, true, offset }, true);
}

static const struct relocation *relocation_at(const struct code_facts *facts, struct value address)
{
	if (address.base != BASE_IMAGE || address.stride)
		return NULL;
	return relocations_find(binary_relocations(facts->function->binary), address.offset);
}

/* Position-independent code reaches variables through slots that the dynamic linker fills. */
static struct value loaded_from_slot(const struct code_facts *facts, struct value address)
{
	const struct relocation *slot = relocation_at(facts, address);

	if (!slot || !slot->is_local ||
	    (slot->kind != RELOCATION_ADDRESS && slot->kind != RELOCATION_TLS_OFFSET))
		return value_unknown(0);
	return (struct value){ slot->kind == RELOCATION_ADDRESS ? BASE_IMAGE : BASE_TLS,
			       slot->value };
}

struct value code_facts_tls_call(const struct code_facts *facts, struct value argument)
{
	const struct relocation *module = relocation_at(facts, argument);

	if (!module || module->kind != RELOCATION_TLS_MODULE || !module->is_local)
		return value_unknown(0);
	if (*module->name)
		return (struct value){ BASE_TLS, module->value };
	struct cursor offset =
		elf_file_bytes_at(&facts->function->binary->image, argument.offset + 8);

	return (struct value){ BASE_TLS, cursor_u64(&offset) };
}

struct value code_facts_tls_descriptor(const struct code_facts *facts, struct value descriptor)
{
	const struct relocation *slot = relocation_at(facts, descriptor);

	if (!slot || slot->kind != RELOCATION_TLS_DESCRIPTOR || !slot->is_local)
		return value_unknown(0);
	return (struct value){ BASE_TLS, slot->value };
}

/* The block ends at the thread pointer on x86-64; on AArch64 it follows a header of 16 bytes. */
struct value code_facts_in_tls(const struct code_facts *facts, struct value address)
{
	const struct elf_file *image = &facts->function->binary->image;

	ARRAY_FOR_EACH(segment, &image->segments) {
		uint64_t alignment = MAX(segment->p_align, 1);

		if (segment->p_type != PT_TLS || address.base != BASE_THREAD ||
		    !elf_file_is_program(image))
			continue;
		address.base = BASE_TLS;
		address.offset += image->machine == EM_X86_64 ?
					  ROUND_UP(segment->p_memsz, alignment) :
					  -ROUND_UP(UINT64_C(16), alignment);
	}
	return address;
}

static struct value loaded_from_object(const struct code_facts *facts,
				       const struct pointed_object *object, uint64_t offset,
				       int64_t stride)
{
	struct pointer_target target = { *object, offset, stride };
	uint32_t size = facts->function->binary->image.address_size;

	if (!pointer_target_settle(&target, size))
		return value_unknown(0);
	bool is_member =
		!object->is_local && !object->alias && type_is_record(type_innermost(object->type));

	return value_at_place(type_scalar_place(target.object.type, target.offset),
			      is_member			       ? ORIGIN_MEMBER :
			      object->origin == ORIGIN_CAPTURE ? ORIGIN_VARIABLE :
								 object->origin,
			      is_member ? type_innermost(object->type)->name : object->name,
			      object->is_local ? object->name : object->alias);
}

/* Code reaches a virtual base by adding a distance that it reads from before the vtable's start. */
static struct value loaded_from_vtable(struct value address)
{
	const struct data_type *base =
		address.stride ? NULL : virtual_base_in_slot(address.object.type, -address.offset);

	if (!base)
		return value_unknown(0);
	return (struct value){ BASE_DISTANCE, .object = { base, ORIGIN_VARIABLE,
							  address.object.origin == ORIGIN_VARIABLE ?
								  address.object.name :
								  NULL } };
}

struct value code_facts_loaded(const struct code_facts *facts, struct value address)
{
	struct function *function = facts->function;

	/* On x86-64 the thread pointer points to a copy of itself. */
	if (address.base == BASE_THREAD && !address.offset && !address.stride &&
	    function->binary->image.machine == EM_X86_64)
		return address;
	if (address.base == BASE_VTABLE)
		return loaded_from_vtable(address);
	if (address.base == BASE_OBJECT && address.object.type->virtual_bases && !address.offset &&
	    !address.stride)
		return (struct value){ BASE_VTABLE, .object = address.object };
	if (address.base == BASE_OBJECT)
		return loaded_from_object(facts, &address.object, address.offset, address.stride);
	address = code_facts_in_tls(facts, address);
	if (address.base != BASE_IMAGE && address.base != BASE_TLS &&
	    (address.base != BASE_ZERO || !function->binary->image.is_fixed))
		return value_unknown(0);
	struct variable_query query = { function->binary, address.base == BASE_TLS,
					function->unit };
	const struct variable *variable =
		variables_first(facts->variables, &query, address.offset, address.offset + 1);

	if (!variable || !variable->type)
		return variable ? value_unknown(0) : loaded_from_slot(facts, address);
	struct pointed_object object = { variable->type, ORIGIN_VARIABLE, variable->name, true };

	return loaded_from_object(facts, &object, address.offset - variable->address,
				  address.stride);
}
