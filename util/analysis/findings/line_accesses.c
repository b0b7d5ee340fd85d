// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/line_accesses.h"

#include <math.h>

#include "util/base/scoped.h"
#include "util/heap/wrappers.h"
#include "util/sample/source.h"
#include "util/symbol/build_id.h"

enum {
	MAX_INLINED = 16
};

/* A row, or the part of it that has one own caller, under what makes it one access. */
struct placed_row {
	uint32_t offset;
	struct code_position code, call;
	const struct tally_row *row;
	struct row_part part;
};

struct placed_rows {
	ARRAY(struct placed_row) list;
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
	int order = code_position_compare(a->code, b->code);

	if (!order)
		order = COMPARE(a->row->bytes, b->row->bytes);
	return order ? order : code_position_compare(a->call, b->call);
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

static void place_rows(struct placed_rows *placed, struct contention *contention,
		       const struct tally_line *line, const struct tally_rows *rows)
{
	struct row_callers *callers = &contention->sites.callers;
	struct row_callers_scope scope = { contention->recording, contention->symbols,
					   &contention->positions, contention->line_size };

	ARRAY_FOR_EACH(row, &rows->list) {
		if (row->key.wrong_path)
			continue;
		const struct mapping *code = row_sites_sample(&contention->sites, row).code;
		struct placed_row each = { tally_row_offset(line, row),
					   code_position_of(code, row->key.ip), .row = row };

		row_callers_divide(callers, &scope, row, code);
		ARRAY_FOR_EACH(part, &callers->parts) {
			each.part = *part;
			each.call = code_position_of(part->own.call ? part->own.code : NULL,
						     part->own.call);
			ARRAY_PUSH(&placed->list, each);
		}
	}
	ARRAY_SORT(&placed->list, compare_placed);
}

static void placed_rows_fini(struct placed_rows *placed)
{
	ARRAY_FREE(&placed->list);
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
	access->module_offset = mapping_file_offset(symbols_origin(symbols, site->code), site->ip);
	if (site->code->backing->build_id.size)
		access->build_id =
			arena_strdup(arena, build_id_text(&site->code->backing->build_id).hex);
}

static void name_own_code(struct line_access *access, struct access_site *site,
			  struct own_place own, struct symbols *symbols, struct arena *arena)
{
	if (!own.code)
		return;
	if (own.call) {
		site->own_code = own.code;
		site->own_call = own.call;
	}
	if (own.is_direct) {
		site->caller_code = own.code;
		site->caller_return = own.call + 1;
	}
	access->own = (struct own_frame){
		.module = symbols_module(symbols, own.code),
		.module_offset = mapping_file_offset(symbols_origin(symbols, own.code), own.addr),
		.symbol = own.source.function,
		.srcline = source_frame_text(&own.source, arena),
		.path = own.source.path,
		.line = own.source.line,
		.is_caller = own.call,
	};
}

static void add_row(struct line_access *access, struct thread_use *thread,
		    const struct placed_row *placed, uint64_t timer_ns)
{
	double ticks_each =
		timer_ns ? (double)placed->row->cost / timer_ns / placed->row->count : 1;
	struct access_kind kind = placed->row->key.kind;
	uint64_t samples = tally_row_samples(placed->row) ? placed->part.count : 0;

	*(kind.class >= CLASS_STORE_NO_ADDRESS ? &access->stores : &access->loads) += samples;
	access->ticks += llround(MAX(ticks_each, 1) * samples);
	access->locked += kind.locked * samples;
	access->contended += kind.snooped * samples;
	access->sightings += placed->part.count - samples;
	access->reads |= kind.reads;
	access->writes |= kind.writes;
	thread->samples += samples;
	thread->reads |= kind.reads;
	thread->writes |= kind.writes;
}

static struct described_access describe_access(struct contention *contention,
					       const struct placed_row *rows, size_t count,
					       uint64_t timer_ns, struct arena *arena)
{
	struct thread_use *threads = ARENA_NEW(arena, struct thread_use, count);
	struct line_access access = { .offset = rows->offset,
				      .size = rows->row->bytes,
				      .size_origin = rows->row->size_origin,
				      .threads = threads };
	const struct placed_row *first = rows;
	uint64_t last_ns = 0;

	for (size_t i = 0; i < count; i++) {
		const struct tally_row *row = rows[i].row;

		if (!i || rows[i - 1].row->key.tid != row->key.tid)
			threads[access.thread_count++] = (struct thread_use){
				row->pid, row->key.tid,
				row_sites_sample(&contention->sites, row).comm
			};
		add_row(&access, &threads[access.thread_count - 1], &rows[i], timer_ns);
		first = row->first_ns < first->row->first_ns ? &rows[i] : first;
		last_ns = MAX(last_ns, row->last_ns);
	}
	struct access_site site = row_sites_site(&contention->sites, first->row);

	site.last_ns = last_ns;
	name_code(&access, &site, contention->symbols, arena);
	name_own_code(&access, &site, first->part.own, contention->symbols, arena);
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

static void list_users(const struct machine *machine, const struct tally_rows *rows,
		       struct arena *arena, struct line_detail *detail)
{
	SCOPED(id_set) tids = { 0 };
	SCOPED(id_set) cpus = { 0 };
	SCOPED(id_set) nodes = { 0 };

	tally_rows_add_users(rows, &tids, &cpus);
	ARRAY_FOR_EACH(cpu, &cpus.ids)
		id_set_add(&nodes, machine_cpu_node(machine, *cpu));
	detail->tids = id_list_of_known(&tids, arena);
	detail->cpus = id_list_of_known(&cpus, arena);
	detail->nodes = id_list_of_known(&nodes, arena);
}

/* Only where recording again could help: a trace from Arm SPE has no callers in any case. */
static void suggest_call_graph(const struct recording *recording, const struct line_detail *detail,
			       const struct line_use *use)
{
	uint64_t all = 0, unplaced = 0;

	for (size_t i = 0; i < detail->access_count; i++) {
		const struct line_access *access = &detail->accesses[i];
		const struct mapping *code = use->sites[i].code;

		all += access->loads + access->stores;
		if (code && code->backing->kind == BACKING_FILE && !access->own.module)
			unplaced += access->loads + access->stores;
	}
	if (2 * unplaced > all && !recording->decoder && !callchains_recorded(recording))
		notes_remark(
			recording->notes,
			"Some findings are in library code whose callers are unknown. Recording with --call-graph dwarf may show them.");
}

void line_accesses_describe(struct contention *contention, size_t position, struct arena *arena,
			    struct line_detail *detail, struct line_use *use)
{
	struct tally_line *line = contention->lines[position].tally;
	SCOPED_ARRAY ARRAY(struct described_access) described = { 0 };
	SCOPED(placed_rows) parts = { 0 };
	SCOPED(tally_rows) rows = { 0 };
	uint64_t timer_ns = sample_source_timer_ns(&contention->recording->file);

	tally_line_read(line, &rows);
	row_sites_set_sizes(&contention->sites, line, &rows, contention->line_size);
	place_rows(&parts, contention, line, &rows);
	const struct placed_row *placed = parts.list.items;
	size_t count = parts.list.count;

	for (size_t first = 0, end = 1; end <= count; end++) {
		if (end < count && !compare_access_keys(&placed[first], &placed[end]))
			continue;
		ARRAY_PUSH(&described, describe_access(contention, placed + first, end - first,
						       timer_ns, arena));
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
	list_users(&contention->recording->machine, &rows, arena, detail);
	if (contention->summaries[position].finding)
		suggest_call_graph(contention->recording, detail, use);
}
