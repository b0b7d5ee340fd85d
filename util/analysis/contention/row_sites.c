// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/row_sites.h"

/* An access of unknown size is not drawn wider than a word. */
enum {
	LARGEST_ASSUMED_SIZE = 8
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
	bytes = naming_member_size(sites->naming, &site);
	return bytes ? (struct row_size){ bytes, SIZE_FROM_MEMBER } :
		       (struct row_size){ LARGEST_ASSUMED_SIZE, SIZE_ASSUMED };
}

static bool same_access(const struct row_key *a, const struct row_key *b)
{
	return a->byte.position == b->byte.position && a->ip == b->ip && a->size == b->size;
}

void row_sites_sizes(struct row_sites *sites, const struct tally_line *line, uint32_t line_size,
		     struct row_size *sizes)
{
	uint32_t next_offset = line_size;

	for (size_t i = line->row_count; i--;) {
		const struct tally_row *row = &line->rows[i];
		uint32_t offset = tally_row_offset(line, row);
		bool last = i + 1 == line->row_count;

		if (!last && same_access(&row->key, &row[1].key) && row->pid == row[1].pid) {
			sizes[i] = sizes[i + 1];
			continue;
		}
		if (!last && tally_row_offset(line, row + 1) != offset)
			next_offset = tally_row_offset(line, row + 1);
		sizes[i] = size_of_row(sites, row);
		sizes[i].bytes =
			MIN(sizes[i].bytes,
			    (sizes[i].origin == SIZE_ASSUMED ? next_offset : line_size) - offset);
	}
}

void row_sites_fini(struct row_sites *sites)
{
	free(sites->locator);
	hash_table_fini(&sites->instruction_sizes);
	*sites = (struct row_sites){ 0 };
}
