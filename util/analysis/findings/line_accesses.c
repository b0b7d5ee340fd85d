// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/line_accesses.h"

#include "util/base/scoped.h"
#include "util/heap/wrappers.h"
#include "util/symbol/build_id.h"

enum {
	MAX_INLINED = 16
};

/* A row, under what makes it one access: the same code in two processes has two addresses. */
struct placed_row {
	uint32_t offset;
	uint64_t backing, code_offset;
	const struct tally_row *row;
};

struct described_access {
	struct line_access access;
	struct access_site site;
	size_t order;
};

static int compare_access_keys(const struct placed_row *a, const struct placed_row *b)
{
	if (a->offset != b->offset)
		return COMPARE(a->offset, b->offset);
	if (a->backing != b->backing)
		return COMPARE(a->backing, b->backing);
	return a->code_offset != b->code_offset ? COMPARE(a->code_offset, b->code_offset) :
						  COMPARE(a->row->bytes, b->row->bytes);
}

static int compare_placed(const void *left, const void *right)
{
	const struct placed_row *a = left, *b = right;
	int order = compare_access_keys(a, b);

	if (order)
		return order;
	return a->row->key.tid != b->row->key.tid ? COMPARE(a->row->key.tid, b->row->key.tid) :
						    COMPARE(a->row, b->row);
}

static struct placed_row *place_rows(struct contention *contention, const struct tally_line *line,
				     size_t *count)
{
	struct placed_row *placed = xcalloc(line->row_count, sizeof(*placed));

	for (size_t i = 0; i < line->row_count; i++) {
		const struct tally_row *row = &line->rows[i];

		if (row->key.wrong_path)
			continue;
		const struct mapping *code = row_sites_sample(&contention->sites, row).code;
		bool in_file = code && code->backing->kind == BACKING_FILE;

		placed[(*count)++] = (struct placed_row){
			tally_row_offset(line, row), in_file ? code->backing->id + 1ULL : 0,
			in_file ? mapping_file_offset(code, row->key.ip) : row->key.ip, row
		};
	}
	qsort(placed, *count, sizeof(*placed), compare_placed);
	return placed;
}

const char *source_frame_text(const struct source_frame *frame, struct arena *arena)
{
	if (!frame->path)
		return NULL;
	const char *slash = strrchr(frame->path, '/');

	return arena_printf(arena, "%s:%u", slash ? slash + 1 : frame->path, frame->line);
}

/*
 * Code inlined from the standard library, such as an atomic's, is shown where the user called it.
 */
static void name_source(struct line_access *access, const struct access_site *site,
			struct symbols *symbols, struct arena *arena)
{
	struct source_frame frames[MAX_INLINED];
	size_t depth = symbols_frames(symbols, site->code, site->ip, frames, MAX_INLINED), own = 0;

	if (!depth)
		return;
	while (own + 1 < depth && wrappers_include(frames[own].function, frames[own].path, NULL))
		own++;
	access->srcline = source_frame_text(&frames[own], arena);
	access->inlined = own + 1 < depth ? frames[own].function : NULL;
}

static void name_code(struct line_access *access, const struct access_site *site,
		      struct symbols *symbols, struct arena *arena)
{
	struct symbol symbol;

	access->ip = site->ip;
	if (!site->code)
		return;
	if (symbols_find(symbols, site->code, site->ip, &symbol))
		access->symbol = symbol.name;
	name_source(access, site, symbols, arena);
	access->module = symbols_module(symbols, site->code);
	access->module_offset = mapping_file_offset(site->code, site->ip);
	if (site->code->backing->build_id.size)
		access->build_id =
			arena_strdup(arena, build_id_text(&site->code->backing->build_id).hex);
}

static void add_row(struct line_access *access, struct thread_use *thread,
		    const struct tally_row *row)
{
	struct access_kind kind = row->key.kind;
	uint64_t samples = tally_row_samples(row);

	*(kind.class >= CLASS_STORE_NO_ADDRESS ? &access->stores : &access->loads) += samples;
	access->locked += kind.locked * samples;
	access->contended += kind.snooped * samples;
	access->sightings += row->count - samples;
	access->reads |= kind.reads;
	access->writes |= kind.writes;
	thread->samples += samples;
	thread->reads |= kind.reads;
	thread->writes |= kind.writes;
}

static struct described_access describe_access(struct contention *contention,
					       const struct placed_row *rows, size_t count,
					       struct arena *arena)
{
	struct thread_use *threads = ARENA_NEW(arena, struct thread_use, count);
	struct line_access access = { .offset = rows->offset,
				      .size = rows->row->bytes,
				      .size_origin = rows->row->size_origin,
				      .threads = threads };
	const struct tally_row *first = rows->row;
	uint64_t last_ns = 0;

	for (size_t i = 0; i < count; i++) {
		const struct tally_row *row = rows[i].row;

		if (!i || rows[i - 1].row->key.tid != row->key.tid)
			threads[access.thread_count++] = (struct thread_use){
				row->pid, row->key.tid,
				row_sites_sample(&contention->sites, row).comm
			};
		add_row(&access, &threads[access.thread_count - 1], row);
		first = row->first_ns < first->first_ns ? row : first;
		last_ns = MAX(last_ns, row->last_ns);
	}
	struct access_site site = row_sites_site(&contention->sites, first);

	site.last_ns = last_ns;
	name_code(&access, &site, contention->symbols, arena);
	return (struct described_access){ access, site };
}

static int compare_described(const void *left, const void *right)
{
	const struct described_access *a = left, *b = right;
	uint64_t a_samples = a->access.loads + a->access.stores,
		 b_samples = b->access.loads + b->access.stores;

	if (a->access.offset != b->access.offset)
		return COMPARE(a->access.offset, b->access.offset);
	return a_samples != b_samples ? COMPARE(b_samples, a_samples) : COMPARE(a->order, b->order);
}

static void list_users(const struct machine *machine, const struct tally_line *line,
		       struct arena *arena, struct line_detail *detail)
{
	SCOPED(id_set) tids = { 0 };
	SCOPED(id_set) cpus = { 0 };
	SCOPED(id_set) nodes = { 0 };

	tally_line_add_users(line, &tids, &cpus);
	ARRAY_FOR_EACH(cpu, &cpus.ids)
		id_set_add(&nodes, machine_cpu_node(machine, *cpu));
	detail->tids = id_list_of_known(&tids, arena);
	detail->cpus = id_list_of_known(&cpus, arena);
	detail->nodes = id_list_of_known(&nodes, arena);
}

void line_accesses_describe(struct contention *contention, size_t position, struct arena *arena,
			    struct line_detail *detail, struct line_use *use)
{
	struct tally_line *line = contention->lines[position].tally;
	SCOPED_ARRAY ARRAY(struct described_access) described = { 0 };

	row_sites_set_sizes(&contention->sites, line, contention->line_size);
	size_t count = 0;
	SCOPED_FREE struct placed_row *placed = place_rows(contention, line, &count);

	for (size_t first = 0, end = 1; end <= count; end++) {
		if (end < count && !compare_access_keys(&placed[first], &placed[end]))
			continue;
		ARRAY_PUSH(&described,
			   describe_access(contention, placed + first, end - first, arena));
		ARRAY_LAST(&described)->order = first;
		first = end;
	}
	ARRAY_SORT(&described, compare_described);
	struct access_site *sites = ARENA_NEW(arena, struct access_site, described.count);

	*detail = (struct line_detail){ .accesses = ARENA_NEW(arena, struct line_access,
							      described.count),
					.access_count = described.count };
	for (size_t i = 0; i < described.count; i++) {
		struct line_access *access = &detail->accesses[i];

		*access = described.items[i].access;
		access->truly_shared = judgement_shares(contention->lines[position].judgement,
							access->offset, access->size);
		sites[i] = described.items[i].site;
	}
	*use = (struct line_use){ contention->summaries[position].address, contention->line_size,
				  sites, described.count };
	list_users(&contention->recording->machine, line, arena, detail);
}
