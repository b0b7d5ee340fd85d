// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/resolve/jump_tables.h"

#include "util/base/cursor.h"
#include "util/record/soft/resolve/live_memory.h"

enum {
	LOWEST_ADDRESS = 4096,
	MAX_TABLE_BYTES = 8192,
};

struct table {
	uint8_t bytes[MAX_TABLE_BYTES];
	size_t size;
};

/* A table ends, at the latest, with the first entry that does not lead to code. */
static void follow_entries(struct swept_code *code, const struct code_source *source,
			   const struct table *table, size_t entry_size, uint64_t origin)
{
	for (size_t at = 0; at + entry_size <= table->size; at += entry_size) {
		uint64_t entry = entry_size == 8 ?
					 load_u64(table->bytes + at) :
					 extend_bits(load_u32(table->bytes + at), 32, true);

		if (!range_has(source->mapped, origin + entry))
			return;
		swept_code_add_target(code, origin + entry, MARK_LOOPED_TO);
	}
}

void jump_table_follow(struct swept_code *code, const struct code_source *source, uint64_t addr)
{
	struct table table;

	if (addr < LOWEST_ADDRESS)
		return;
	if (range_has(code->range, addr))
		swept_code_add_target(code, addr, MARK_LOOPED_TO);
	table.size = code_source_read(source, addr, table.bytes, sizeof(table.bytes));
	follow_entries(code, source, &table, 4, addr);
	follow_entries(code, source, &table, 8, 0);
	/* Some linkers leave pointers at zero in the file, for the loader to fill in. */
	if (source->bias && table.size >= 8 && !load_u64(table.bytes)) {
		table.size = live_memory_read(source->tid, addr + source->bias, table.bytes,
					      sizeof(table.bytes));
		follow_entries(code, source, &table, 8, -source->bias);
	}
}
