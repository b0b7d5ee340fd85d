// SPDX-License-Identifier: GPL-2.0-only
#include "util/code/go_table.h"

#include "util/base/varint.h"
#include "util/code/elf_section.h"

#define MAGIC_GO_1_18 0xfffffff0
#define MAGIC_GO_1_20 0xfffffff1

/* The layouts are those of pcHeader, functab, _func and moduledata in Go's runtime. */
enum {
	INDEX_ENTRY_BYTES = 8, /* u32 offset in the text, u32 offset of the description */
	NAME_OFFSET = 4,
	FRAME_SIZES_OFFSET = 16,
	FLAGS_OFFSET_GO_1_18 = 37,
	FLAGS_OFFSET_GO_1_20 = 41,
	FLAG_TOP_FRAME = 1,
	FLAG_WRITES_SP = 2,
	MODULE_TEXT_OFFSET = 22 * 8,
};

static struct cursor from(struct cursor in, uint64_t offset)
{
	cursor_bytes(&in, offset);
	return in;
}

static uint32_t u32_at(struct cursor in, uint64_t offset)
{
	cursor_bytes(&in, offset);
	return cursor_u32(&in);
}

static struct cursor section_bytes(Elf *elf, const char *name)
{
	Elf_Scn *section = elf_section_named(elf, name);
	const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;

	return data && data->d_buf ? cursor_of_little_endian(data->d_buf, data->d_size) :
				     (struct cursor){ 0 };
}

/* Since Go 1.26 the table's header leaves this to the module's description. */
static uint64_t text_of_module(Elf *elf)
{
	struct cursor in = from(section_bytes(elf, ".go.module"), MODULE_TEXT_OFFSET);

	return cursor_u64(&in);
}

void go_table_read(struct go_table *table, Elf *elf)
{
	struct cursor whole = section_bytes(elf, ".gopclntab");

	if (!whole.left)
		whole = section_bytes(elf, ".data.rel.ro.gopclntab");
	struct cursor in = whole;
	uint32_t magic = cursor_u32(&in);

	*table = (struct go_table){ 0 };
	if (magic != MAGIC_GO_1_18 && magic != MAGIC_GO_1_20)
		return;
	cursor_u16(&in);
	table->pc_unit = cursor_u8(&in);
	uint8_t pointer_size = cursor_u8(&in);
	uint64_t count = cursor_u64(&in);

	cursor_u64(&in); /* the number of source files */
	table->text = cursor_u64(&in);
	table->names = from(whole, cursor_u64(&in));
	cursor_take(&in, 2, 8); /* where the units and files are */
	table->pc_values = from(whole, cursor_u64(&in));
	table->functions = from(whole, cursor_u64(&in));
	table->flags_offset = magic == MAGIC_GO_1_18 ? FLAGS_OFFSET_GO_1_18 : FLAGS_OFFSET_GO_1_20;
	if (!table->text)
		table->text = text_of_module(elf);
	if (!in.overran && pointer_size == 8 && table->text &&
	    count < table->functions.left / INDEX_ENTRY_BYTES)
		table->function_count = count;
}

/* The entry after the last function has the end of the code. */
static uint64_t function_start(const struct go_table *table, size_t position)
{
	return table->text + u32_at(table->functions, position * INDEX_ENTRY_BYTES);
}

struct go_function go_table_function_at(const struct go_table *table, size_t position)
{
	struct cursor description =
		from(table->functions, u32_at(table->functions, position * INDEX_ENTRY_BYTES + 4));
	struct cursor name = from(table->names, u32_at(description, NAME_OFFSET));
	struct cursor flags = from(description, table->flags_offset);
	uint32_t frame_sizes = u32_at(description, FRAME_SIZES_OFFSET);

	return (struct go_function){
		.start = function_start(table, position),
		.end = function_start(table, position + 1),
		.name = cursor_string(&name),
		.ends_stack = cursor_u8(&flags) & (FLAG_TOP_FRAME | FLAG_WRITES_SP),
		.frame_sizes =
			frame_sizes ? from(table->pc_values, frame_sizes) : (struct cursor){ 0 },
	};
}

bool go_table_function(const struct go_table *table, uint64_t addr, struct go_function *function)
{
	size_t low = 0, high = table->function_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (function_start(table, middle) <= addr)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return false;
	*function = go_table_function_at(table, low - 1);
	return addr < function->end;
}

/* Pairs of varints: the change in the value, which starts at -1, and for how much code it holds. */
bool go_table_frame_size(const struct go_table *table, const struct go_function *function,
			 uint64_t addr, uint32_t *size)
{
	struct cursor in = function->frame_sizes;
	uint64_t value = UINT64_MAX;

	for (uint64_t end = function->start; end <= addr;) {
		int64_t change = varint_read_signed(&in);

		if (!change && end != function->start)
			return false;
		value += change;
		end += varint_read(&in) * table->pc_unit;
		if (in.overran)
			return false;
	}
	*size = value;
	return value <= INT32_MAX;
}
