// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/row_sites.h"

#include "util/heap/ownership.h"

struct row_size {
	uint32_t bytes;
	enum size_origin origin;
};

struct instruction_size {
	struct instruction_place {
		uint64_t backing, offset;
	} key;
	uint32_t bytes;
	bool decoded;
};

void row_sites_init(struct row_sites *sites, const struct machine *machine, struct symbols *symbols,
		    struct naming *naming)
{
	*sites = (struct row_sites){ symbols, naming, xcalloc(1, sizeof(*sites->locator)) };
	sites->locator->timeline = machine->timeline;
}

struct mem_sample row_sites_sample(struct row_sites *sites, const struct tally_row *row)
{
	struct mem_sample sample = {
		.time_ns = row->first_ns,
		.ip = row->key.ip,
		.addr = row->addr,
		.pid = row->pid,
		.tid = row->key.tid,
		.cpu = row->key.cpu,
		.misc = PERF_RECORD_MISC_USER,
	};

	locator_apply(sites->locator, &sample, 1);
	return sample;
}

struct access_site row_sites_site(struct row_sites *sites, const struct tally_row *row)
{
	struct mem_sample sample = row_sites_sample(sites, row);

	return (struct access_site){
		.code = sample.code,
		.data = sample.data,
		.ip = sample.ip,
		.addr = sample.addr,
		.owner = sample.owner,
		.pid = sample.pid,
		.tid = sample.tid,
		.first_ns = row->first_ns,
		.last_ns = row->last_ns,
	};
}

static uint32_t instruction_size(struct row_sites *sites, const struct access_site *site)
{
	struct instruction_place place = { site->code->backing->id,
					   mapping_file_offset(site->code, site->ip) };
	struct instruction_size *known =
		HASH_INSERT(&sites->instruction_sizes, struct instruction_size, &place);
	struct instruction instruction;

	if (!known->decoded &&
	    symbols_instruction(sites->symbols, site->code, site->ip, &instruction) &&
	    instruction.has_operand)
		known->bytes = instruction.operand.size;
	known->decoded = true;
	return known->bytes;
}

static struct row_size size_of_row(struct row_sites *sites, const struct tally_row *row)
{
	if (row->key.size)
		return (struct row_size){ row->key.size, SIZE_FROM_SAMPLE };
	struct access_site site = row_sites_site(sites, row);
	uint32_t bytes = site.code ? instruction_size(sites, &site) : 0;

	if (bytes)
		return (struct row_size){ bytes, SIZE_FROM_INSTRUCTION };
	if (row->key.head)
		return (struct row_size){ 0, SIZE_ASSUMED };
	bytes = naming_member_size(sites->naming, &site);
	return bytes ? (struct row_size){ bytes, SIZE_FROM_MEMBER } :
		       (struct row_size){ LARGEST_ASSUMED_SIZE, SIZE_ASSUMED };
}

static bool same_access(const struct tally_row *a, const struct tally_row *b)
{
	return a->key.byte.position == b->key.byte.position && a->key.ip == b->key.ip &&
	       a->key.size == b->key.size && a->key.head == b->key.head && a->pid == b->pid;
}

void row_sites_set_sizes(struct row_sites *sites, struct tally_line *line, uint32_t line_size)
{
	uint32_t next_offset = line_size;
	size_t kept = 0;

	if (!line->row_count || line->rows->bytes)
		return;
	for (size_t i = line->row_count; i--;) {
		struct tally_row *row = &line->rows[i];
		uint32_t offset = tally_row_offset(line, row);
		bool last = i + 1 == line->row_count;

		if (!last && same_access(row, row + 1)) {
			row->bytes = row[1].bytes;
			row->size_origin = row[1].size_origin;
			continue;
		}
		if (!last && tally_row_offset(line, row + 1) != offset)
			next_offset = tally_row_offset(line, row + 1);
		struct row_size size = size_of_row(sites, row);

		row->size_origin = size.origin;
		row->bytes = MIN(size.bytes - MIN(row->key.head, size.bytes),
				 (size.origin == SIZE_ASSUMED ? next_offset : line_size) - offset);
	}
	for (size_t i = 0; i < line->row_count; i++)
		if (line->rows[i].bytes)
			line->rows[kept++] = line->rows[i];
	line->row_count = kept;
}

static uint64_t hash_of_home(struct row_sites *sites, const struct access_site *site)
{
	struct allocation block;
	struct symbol variable;

	if (ownership_find(naming_ownership(sites->naming), site->owner, site->addr, site->first_ns,
			   site->last_ns, &block))
		return hash_bytes(block.returns, block.depth * sizeof(*block.returns));
	if (symbols_find(sites->symbols, site->data, site->addr, &variable))
		return hash_bytes(variable.name, strlen(variable.name));
	return 0;
}

uint64_t row_sites_pool(struct row_sites *sites, const struct tally_row *row)
{
	struct access_site site = row_sites_site(sites, row);
	bool in_file = site.code && site.code->backing->kind == BACKING_FILE;
	uint64_t parts[] = { in_file ? site.code->backing->id + 1ULL : 0,
			     in_file ? mapping_file_offset(site.code, site.ip) : site.ip,
			     hash_of_home(sites, &site) };

	return hash_words(parts, sizeof(parts));
}

void row_sites_fini(struct row_sites *sites)
{
	free(sites->locator);
	row_callers_fini(&sites->callers);
	hash_table_fini(&sites->instruction_sizes);
	*sites = (struct row_sites){ 0 };
}
