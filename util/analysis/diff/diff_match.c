// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/diff/diff_match.h"

#include "util/analysis/findings/stable_names.h"
#include "util/analysis/naming/line_access.h"
#include "util/base/scoped.h"

/* An access with less than this part of the busiest one's samples may be missed by another run. */
static const double min_access_part = 0.05;

/* What a finding is known again by, from the surest to the last resort. */
enum mark_kind {
	MARK_KEY,
	MARK_DATA, /* any of its data, since the key names only one */
	MARK_CODE,
	MARK_BYTES, /* the binary, and the offset in the line */
	MARK_KINDS,
};

enum mark_knowledge {
	KNOWS_FUNCTION = 1,
	KNOWS_MEMBER = 2,
	KNOWS_OBJECT = 4, /* by its name or allocation site */
	KNOWS_CALLER = 8, /* of library code: data without a name is then known by that */
};

/* Of one access that matters. False and true sharing of the same data have different marks. */
struct mark {
	uint64_t by[MARK_KINDS];
};

struct marked_finding {
	const struct finding *finding;
	const struct mark *marks;
	size_t mark_count;
	unsigned known; /* enum mark_knowledge */
	uint64_t build; /* of the code */
	struct marked_finding *match;
};

struct marked_findings {
	struct marked_finding *items;
	size_t count;
};

struct mark_holder {
	uint64_t key;
	struct marked_finding *holder;
};

static uint64_t hash_text(const char *text, uint64_t more)
{
	return hash_mix(text ? hash_bytes(text, strlen(text)) : 0, more);
}

static unsigned knowledge_of(const struct line_access *access, const struct line_object *object)
{
	return (access->symbol ? KNOWS_FUNCTION : 0) | (access->data ? KNOWS_MEMBER : 0) |
	       (access->own.is_caller ? KNOWS_CALLER : 0) |
	       (object && (object->name || object->alloc_site) ? KNOWS_OBJECT : 0);
}

static struct marked_finding mark_finding(const struct findings *findings,
					  const struct finding *finding, struct arena *arena)
{
	static const enum verdict sharings[] = { VERDICT_FALSE_SHARING, VERDICT_TRUE_SHARING };
	struct marked_finding marked = { finding };
	SCOPED(arena) scratch = { 0 };
	struct line_detail detail = { 0 };
	double heaviest = 0;

	findings->queries->detail(findings->context, finding->lines[0], &scratch, &detail);
	struct mark *marks =
		ARENA_NEW(arena, struct mark, COUNT_OF(sharings) * detail.access_count);

	for (size_t i = 0; i < detail.access_count; i++)
		heaviest = MAX(heaviest, access_weight(&detail.accesses[i]));
	for (size_t i = 0; i < detail.access_count; i++) {
		const struct line_access *access = &detail.accesses[i];

		if (access_weight(access) < min_access_part * heaviest)
			continue;
		const char *data = stable_data_name(&detail, i, findings->line_size, &scratch);

		marked.known |= knowledge_of(access, access_place(&detail, i)->object);
		marked.build = MAX(marked.build, hash_text(access->build_id, 0));
		/* A mixed or unclear finding may be either in the other recording. */
		for (size_t kind = 0; kind < COUNT_OF(sharings); kind++)
			if (finding->total->verdict != sharings[!kind])
				marks[marked.mark_count++] = (struct mark){ {
					[MARK_KEY] = hash_text(finding->key, 0),
					[MARK_DATA] = hash_text(data, kind),
					[MARK_CODE] =
						hash_text(stable_code_name(access, &scratch), kind),
					[MARK_BYTES] = hash_text(access->module,
								 2ULL * access->offset + kind),
				} };
	}
	marked.marks = marks;
	return marked;
}

static struct marked_findings mark_all(const struct findings *findings, struct arena *arena)
{
	struct marked_findings all = { ARENA_NEW(arena, struct marked_finding,
						 findings->finding_count),
				       findings->finding_count };

	for (size_t i = 0; i < all.count; i++)
		all.items[i] = mark_finding(findings, &findings->list[i], arena);
	return all;
}

/* A weaker mark counts only where the stronger ones could not have agreed. */
static bool may_match(const struct marked_finding *a, const struct marked_finding *b,
		      enum mark_kind kind)
{
	if (kind == MARK_CODE)
		return a->known != b->known;
	return kind != MARK_BYTES || (!(a->known & b->known & KNOWS_FUNCTION) &&
				      (a->known != b->known || a->build != b->build));
}

static void match_by(struct marked_findings before, struct marked_findings after,
		     enum mark_kind kind)
{
	SCOPED(hash_table) holders = { 0 };

	/* Backwards, so that a mark ends up with the largest finding that has it. */
	for (size_t i = before.count; i--;)
		for (size_t mark = 0; !before.items[i].match && mark < before.items[i].mark_count;
		     mark++)
			HASH_INSERT(&holders, struct mark_holder,
				    &before.items[i].marks[mark].by[kind])
				->holder = &before.items[i];
	for (struct marked_finding *later = after.items; later < after.items + after.count;
	     later++) {
		for (size_t mark = 0; !later->match && mark < later->mark_count; mark++) {
			const struct mark_holder *found = HASH_FIND(&holders, struct mark_holder,
								    &later->marks[mark].by[kind]);

			if (!found || found->holder->match ||
			    !may_match(found->holder, later, kind))
				continue;
			later->match = found->holder;
			found->holder->match = later;
		}
	}
}

static void remark_if_nameless(const struct marked_finding *marked, struct notes *notes)
{
	if (!marked->known && !marked->match)
		notes_remark(
			notes,
			"Findings without symbols are matched by offsets alone. After a rebuild, "
			"one finding may be listed as both fixed and new.");
}

struct diff_entry *diff_match(const struct findings *before, const struct findings *after,
			      size_t *count, struct notes *notes, struct arena *arena)
{
	struct marked_findings old = mark_all(before, arena), new = mark_all(after, arena);
	struct diff_entry *entries = ARENA_NEW(arena, struct diff_entry, old.count + new.count);

	for (enum mark_kind kind = MARK_KEY; kind < MARK_KINDS; kind++)
		match_by(old, new, kind);
	*count = 0;
	for (const struct marked_finding *it = old.items; it < old.items + old.count; it++) {
		entries[(*count)++] =
			(struct diff_entry){ .before = it->finding,
					     .after = it->match ? it->match->finding : NULL };
		remark_if_nameless(it, notes);
	}
	for (const struct marked_finding *it = new.items; it < new.items + new.count; it++) {
		if (!it->match)
			entries[(*count)++] = (struct diff_entry){ .after = it->finding };
		remark_if_nameless(it, notes);
	}
	return entries;
}
