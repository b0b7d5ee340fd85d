// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/matrix.h"

#include "util/base/scoped.h"

enum {
	MATRIX_SIDE = 64
};

/*
 * What one thread, CPU or node did. On the node axis it is still a CPU, which its own node can
 * hurt.
 */
struct party {
	uint64_t key;
	int32_t id;
	uint64_t suffered, writes, touches;
};

static void add_parties(const struct contention *contention, size_t position, enum matrix_axis axis,
			bool by_id, struct hash_table *parties)
{
	SCOPED(tally_rows) rows = { 0 };
	bool by_hardware = contention->summaries[position].evidence == EVIDENCE_HARDWARE;

	tally_line_read(contention->lines[position].tally, &rows);
	ARRAY_FOR_EACH(row, &rows.list) {
		int32_t user = axis == AXIS_THREAD ? row->key.tid : row->key.cpu;
		int32_t id = axis == AXIS_NODE ?
				     machine_cpu_node(&contention->recording->machine, user) :
				     user;

		if (id < 0 || row->key.wrong_path)
			continue;
		struct party *party =
			HASH_INSERT(parties, struct party, &(uint64_t){ by_id ? id : user });

		party->id = id;
		party->suffered +=
			!by_hardware || row->key.kind.snooped ? tally_row_samples(row) : 0;
		party->writes += row->key.kind.writes * row->count;
		party->touches += row->count;
	}
}

static int compare_involvement(const void *left, const void *right)
{
	const struct party *a = left, *b = right;

	return a->touches != b->touches ? COMPARE(b->touches, a->touches) : COMPARE(a->id, b->id);
}

static size_t choose_ids(const struct contention *contention, enum matrix_axis axis,
			 struct id_set *chosen)
{
	SCOPED(hash_table) parties = { 0 };

	for (size_t line = 0; line < contention->line_count; line++)
		if (contention->summaries[line].finding)
			add_parties(contention, line, axis, true, &parties);
	if (parties.count)
		qsort(parties.entries, parties.count, sizeof(struct party), compare_involvement);
	for (size_t i = 0; i < MIN(parties.count, MATRIX_SIDE); i++)
		id_set_add(chosen, HASH_ENTRIES(&parties, struct party)[i].id);
	return parties.count - chosen->ids.count;
}

/* A lone writer is slowed by those who read, so without other writers all use counts. */
static void add_line(const struct hash_table *parties, const struct id_set *chosen, double *cells)
{
	uint64_t writes = 0, touches = 0;

	HASH_FOR_EACH(party, parties, struct party) {
		writes += party->writes;
		touches += party->touches;
	}
	HASH_FOR_EACH(sufferer, parties, struct party) {
		bool by_writes = writes > sufferer->writes;
		double others = by_writes ? writes - sufferer->writes : touches - sufferer->touches;

		if (!id_set_has(chosen, sufferer->id))
			continue;
		double *row = cells + id_set_position(chosen, sufferer->id) * chosen->ids.count;

		HASH_FOR_EACH(cause, parties, struct party)
			if (cause != sufferer && id_set_has(chosen, cause->id))
				row[id_set_position(chosen, cause->id)] +=
					sufferer->suffered *
					((by_writes ? cause->writes : cause->touches) / others);
	}
}

struct contention_matrix matrix_build(const struct contention *contention, enum matrix_axis axis,
				      struct arena *arena)
{
	SCOPED(id_set) chosen = { 0 };
	SCOPED(hash_table) parties = { 0 };
	size_t left_out = choose_ids(contention, axis, &chosen), side = chosen.ids.count;
	double *cells = ARENA_NEW(arena, double, side *side);

	for (size_t line = 0; line < contention->line_count; line++) {
		if (!contention->summaries[line].finding)
			continue;
		hash_table_clear(&parties);
		add_parties(contention, line, axis, false, &parties);
		add_line(&parties, &chosen, cells);
	}
	return (struct contention_matrix){
		{ arena_copy(arena, chosen.ids.items, side, sizeof(int32_t)), side },
		left_out,
		cells
	};
}
