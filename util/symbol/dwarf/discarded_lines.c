// SPDX-License-Identifier: GPL-2.0-only
/*
 * A line table is a row of sequences, each for one run of code. When the linker drops a function,
 * it leaves the sequence in place, starting at 0 or -1. A position-independent program's code
 * starts near 0x1000, so the rows of a dropped function of 5000 bytes lie on top of it. libdw sorts
 * the rows of all sequences into one list, after which they cannot be told apart. So the table's
 * opcodes are walked here, only to learn where each sequence starts and how far it goes.
 */
#include "util/symbol/dwarf/discarded_lines.h"

#include <dwarf.h>

#include "util/base/varint.h"

struct line_header {
	uint8_t length_size; /* of the length of the table: 4 or 8 */
	uint8_t instruction_size, line_range, opcode_base;
	const uint8_t *operand_counts; /* of the standard opcodes, from 1 */
};

struct line_sequence {
	uint64_t start, size;
};

/* Narrows @in to the table's opcodes. */
static bool read_header(struct cursor *in, struct line_header *header)
{
	uint64_t length = cursor_u32(in);

	header->length_size = length == UINT32_MAX ? 8 : 4;
	*in = cursor_take(in, length == UINT32_MAX ? cursor_u64(in) : length, 1);
	uint16_t version = cursor_u16(in);

	cursor_bytes(in, version >= 5 ? 2 : 0);
	struct cursor fields =
		cursor_take(in, header->length_size == 8 ? cursor_u64(in) : cursor_u32(in), 1);

	header->instruction_size = cursor_u8(&fields);
	cursor_bytes(&fields, version >= 4 ? 3 : 2);
	header->line_range = cursor_u8(&fields);
	header->opcode_base = cursor_u8(&fields);
	header->operand_counts = cursor_bytes(&fields, header->opcode_base - 1);
	return !fields.overran && header->line_range;
}

/* Steps over the operands of a standard or special opcode. Returns how far it moves the address. */
static uint64_t advance_of(struct cursor *in, const struct line_header *header, unsigned opcode)
{
	if (opcode >= header->opcode_base || opcode == DW_LNS_const_add_pc) {
		unsigned special =
			(opcode >= header->opcode_base ? opcode : 255) - header->opcode_base;

		return (uint64_t)(special / header->line_range) * header->instruction_size;
	}
	if (opcode == DW_LNS_advance_pc)
		return varint_read(in) * header->instruction_size;
	if (opcode == DW_LNS_fixed_advance_pc)
		return cursor_u16(in);
	for (unsigned i = 0; i < header->operand_counts[opcode - 1]; i++)
		varint_read(in);
	return 0;
}

static struct line_sequence read_sequence(struct cursor *in, const struct line_header *header)
{
	struct line_sequence sequence = { 0 };
	bool started = false;

	while (in->left) {
		unsigned opcode = cursor_u8(in);

		if (opcode) {
			sequence.size += advance_of(in, header, opcode);
			continue;
		}
		struct cursor extended = cursor_take(in, varint_read(in), 1);

		opcode = cursor_u8(&extended);
		if (opcode == DW_LNE_end_sequence)
			break;
		if (opcode != DW_LNE_set_address)
			continue;
		uint64_t address =
			extended.left == 4 ? cursor_u32(&extended) : cursor_u64(&extended);

		/* Where the assembler cannot measure code, the compiler sets the address for each
		 * row. */
		sequence = started ? (struct line_sequence){ sequence.start,
							     address - sequence.start } :
				     (struct line_sequence){ address };
		started = true;
	}
	return sequence;
}

bool discarded_lines_remove(const struct elf_file *file, uint64_t offset, uint64_t code_start,
			    uint64_t code_end, struct buffer *out)
{
	struct cursor in = elf_file_section_bytes(file, ".debug_line");
	struct line_header header;
	bool removed = false;

	cursor_bytes(&in, offset);
	const uint8_t *uncopied = in.next;

	if (!read_header(&in, &header) || code_start >= code_end)
		return false;
	while (in.left) {
		const uint8_t *first = in.next;
		struct line_sequence sequence = read_sequence(&in, &header);
		uint64_t start = sequence.start >= code_end ? 0 : sequence.start;

		if (start < code_start && start + sequence.size > code_start) {
			buffer_add(out, uncopied, first - uncopied);
			uncopied = in.next;
			removed = true;
		}
	}
	if (!removed)
		return false;
	size_t length_at = header.length_size == 8 ? 4 : 0;

	buffer_add(out, uncopied, in.next - uncopied);
	elf_file_store(file, out->bytes + length_at, out->size - length_at - header.length_size,
		       header.length_size);
	return true;
}
