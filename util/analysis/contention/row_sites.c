// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/row_sites.h"

#include "util/heap/ownership.h"

struct row_size {
	uint32_t bytes;
	enum size_origin origin;
};

struct known_instruction {
	struct instruction_use {
		const struct mapping *code, *data;
		uint64_t ip;
	} key;
	uint32_t bytes; /* 0 if it cannot be decoded */
	bool may_have_member, is_known;
};

void row_sites_init(struct row_sites *sites, const struct machine *machine, struct symbols *symbols,
		    struct naming *naming, pthread_mutex_t *lock)
{
	*sites = (struct row_sites){ symbols, naming, lock, xcalloc(1, sizeof(*sites->locator)) };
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

static const struct known_instruction *instruction_at(struct row_sites *sites,
						      const struct access_site *site)
{
	struct instruction_use use = { site->code, site->data, site->ip };
	struct known_instruction *known =
		HASH_INSERT(&sites->instructions, struct known_instruction, &use);
	struct instruction instruction;

	if (known->is_known)
		return known;
	known->is_known = true;
	pthread_mutex_lock(sites->lock);
	if (site->code && symbols_instruction(sites->symbols, site->code, site->ip, &instruction) &&
	    instruction.has_operand)
		known->bytes = instruction.operand.size;
	known->may_have_member =
		!known->bytes && naming_has_sources(sites->naming, site->code, site->data);
	pthread_mutex_unlock(sites->lock);
	return known;
}

static uint32_t member_size(struct row_sites *sites, const struct access_site *site)
{
	pthread_mutex_lock(sites->lock);
	uint32_t bytes = naming_member_size(sites->naming, site);

	pthread_mutex_unlock(sites->lock);
	return bytes;
}

static struct row_size size_of_row(struct row_sites *sites, const struct tally_row *row)
{
	if (row->key.size)
		return (struct row_size){ row->key.size, SIZE_FROM_SAMPLE };
	struct access_site site = row_sites_site(sites, row);
	const struct known_instruction *known = instruction_at(sites, &site);

	if (known->bytes)
		return (struct row_size){ known->bytes, SIZE_FROM_INSTRUCTION };
	if (row->key.head)
		return (struct row_size){ 0, SIZE_ASSUMED };
	uint32_t bytes = known->may_have_member ? member_size(sites, &site) : 0;

	return bytes ? (struct row_size){ bytes, SIZE_FROM_MEMBER } :
		       (struct row_size){ LARGEST_ASSUMED_SIZE, SIZE_ASSUMED };
}

static bool same_access(const struct tally_row *a, const struct tally_row *b)
{
	return a->key.byte.position == b->key.byte.position && a->key.ip == b->key.ip &&
	       a->key.size == b->key.size && a->key.head == b->key.head && a->pid == b->pid;
}

void row_sites_set_sizes(struct row_sites *sites, struct tally_line *line, struct tally_rows *rows,
			 uint32_t line_size)
{
	uint32_t next_offset = line_size;
	size_t kept = 0;

	for (size_t i = rows->list.count; i--;) {
		struct tally_row *row = &rows->list.items[i];
		uint32_t offset = tally_row_offset(line, row);
		bool last = i + 1 == rows->list.count;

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
	ARRAY_FOR_EACH(row, &rows->list)
		if (row->bytes && &rows->list.items[kept++] != row)
			rows->list.items[kept - 1] = *row;
	if (kept == rows->list.count)
		return;
	rows->list.count = kept;
	line->packed_size = tally_rows_repack(rows, line->packed, line->packed_size);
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

	pthread_mutex_lock(sites->lock);
	uint64_t parts[] = { in_file ? site.code->backing->id + 1ULL : 0,
			     in_file ? mapping_file_offset(site.code, site.ip) : site.ip,
			     hash_of_home(sites, &site) };

	pthread_mutex_unlock(sites->lock);
	return hash_words(parts, sizeof(parts));
}

void row_sites_fini(struct row_sites *sites)
{
	free(sites->locator);
	row_callers_fini(&sites->callers);
	hash_table_fini(&sites->instructions);
	*sites = (struct row_sites){ 0 };
}
