// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/dataflow/code_facts.h"

#include "util/symbol/types/type_walk.h"

struct value value_of_pointer(const struct data_type *pointer, enum pointer_origin origin,
			      const char *name)
{
	if (!pointer || pointer->kind != TYPE_POINTER)
		return value_unknown(0);
	const struct data_type *type = type_pointee(pointer);

	if (!type->size)
		return value_unknown(0);
	return (struct value){ .base = BASE_OBJECT,
			       .object = { .type = type,
					   .origin = origin,
					   .name = name,
					   .may_be_array = !name || strcmp(name, "this") != 0 } };
}

static const struct data_type *type_of_local(const struct code_facts *facts, struct local *local)
{
	return type_of(&facts->function->binary->types, &local->die, facts->function->language);
}

static struct value value_of_local(const struct code_facts *facts, struct local *local)
{
	const struct data_type *type = type_of_local(facts, local);
	struct value value = value_of_pointer(type_scalar_at(type, local->piece_offset),
					      ORIGIN_VARIABLE, die_text(&local->die, DW_AT_name));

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
				     uint64_t offset)
{
	const struct instruction_set *set = facts->function->binary->instruction_set;
	const struct data_type *type = type_of_local(facts, local);
	bool on_stack = local->base == FRAME_ADDRESS || local->base == set->stack_pointer ||
			local->base == set->frame_pointer;

	if (offset >= (local->piece_size ? local->piece_size : type->size))
		return value_unknown(0);
	return (struct value){ .base = BASE_OBJECT,
			       .offset = local->piece_offset + offset,
			       .object = { .type = type,
					   .origin = ORIGIN_VARIABLE,
					   .name = die_text(&local->die, DW_AT_name),
					   .is_local = on_stack && !local->piece_size } };
}

struct value code_facts_in_frame(const struct code_facts *facts, size_t position, int base,
				 int64_t offset)
{
	const struct function *function = facts->function;
	const struct instruction_set *set = function->binary->instruction_set;
	uint64_t address = function_address(function, position);
	struct storage frame = { NO_REGISTER };

	if (base == set->stack_pointer || base == set->frame_pointer)
		frame = function_frame_address(function, position);
	ARRAY_FOR_EACH(local, &function->locals.list) {
		bool from_frame = local->base == FRAME_ADDRESS && frame.base == base;
		uint64_t start = (uint64_t)local->offset + (from_frame ? frame.offset : 0);

		if (!local->in_memory || (local->base != base && !from_frame) ||
		    address < local->start || address >= local->end || offset < (int64_t)start)
			continue;
		struct value value = address_of_local(facts, local, offset - start);

		if (value.base == BASE_OBJECT)
			return value;
	}
	return value_unknown(0);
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

	if (!slot || !slot->is_local || slot->kind == RELOCATION_OTHER ||
	    slot->kind == RELOCATION_TLS_MODULE)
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
	bool is_member = !object->is_local && type_is_record(type_innermost(object->type));

	return value_of_pointer(type_scalar_at(target.object.type, target.offset),
				is_member ? ORIGIN_MEMBER : object->origin,
				is_member ? type_innermost(object->type)->name : object->name);
}

struct value code_facts_loaded(const struct code_facts *facts, struct value address)
{
	struct function *function = facts->function;

	/* On x86-64 the thread pointer points to a copy of itself. */
	if (address.base == BASE_THREAD && !address.offset && !address.stride &&
	    function->binary->image.machine == EM_X86_64)
		return address;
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
