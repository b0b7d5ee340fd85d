// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/verdict.h"

/*
 * Each use's samples are split between true and false sharing in proportion to the samples of the
 * uses that conflict with it in either way. So a thread that now and then reads every counter, or
 * sets them up, does not turn per-thread counters into true sharing.
 */
enum {
	MOST_USES = 1024, /* the heaviest; judging is quadratic */
	CREDIBLE_WEIGHT = 3,
	NEGLIGIBLE_RATIO = 10,
};

static const double real_share = 0.15;

struct balance {
	double truly, falsely, unknown;
};

struct line_facts {
	struct judge *judge;
	uint32_t line_size;
	bool written[LINE_SIZE_MAX * 2];
	bool any_time; /* take all uses as simultaneous */
};

static int compare_places(const void *left, const void *right)
{
	const struct byte_use *a = left, *b = right;

	if (a->tid != b->tid)
		return COMPARE(a->tid, b->tid);
	return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(a->size, b->size);
}

static int compare_weights(const void *left, const void *right)
{
	const struct byte_use *a = left, *b = right;

	return a->weight != b->weight ? COMPARE(b->weight, a->weight) : compare_places(a, b);
}

static void merge_uses(struct judge *judge)
{
	size_t kept = 0;

	ARRAY_SORT(&judge->uses, compare_places);
	ARRAY_FOR_EACH(use, &judge->uses) {
		struct byte_use *sum = kept ? &judge->uses.items[kept - 1] : NULL;

		if (!sum || compare_places(sum, use)) {
			judge->uses.items[kept++] = *use;
			continue;
		}
		sum->weight += use->weight;
		sum->writes |= use->writes;
		sum->from_ns = MIN(sum->from_ns, use->from_ns);
		sum->until_ns = MAX(sum->until_ns, use->until_ns);
	}
	judge->uses.count = kept;
	if (kept <= MOST_USES)
		return;
	ARRAY_SORT(&judge->uses, compare_weights);
	judge->uses.count = MOST_USES;
	ARRAY_SORT(&judge->uses, compare_places);
}

/* A use began before its first sample and went on after its last, by about their spacing. */
static void widen_in_time(struct byte_use *use)
{
	uint64_t margin = use->weight > 1 ? (use->until_ns - use->from_ns) / (use->weight - 1) * 2 :
					    UINT64_MAX;

	use->from_ns -= MIN(margin, use->from_ns);
	use->until_ns += MIN(margin, UINT64_MAX - use->until_ns);
}

static void gather_uses(struct judge *judge, const struct tally_line *line,
			const struct row_size *sizes)
{
	judge->uses.count = 0;
	for (size_t i = 0; i < line->row_count; i++) {
		const struct tally_row *row = &line->rows[i];

		ARRAY_PUSH(&judge->uses, (struct byte_use){ .offset = tally_row_offset(line, row),
							    .size = sizes[i].bytes,
							    .tid = row->key.tid,
							    .weight = row->count,
							    .from_ns = row->first_ns,
							    .until_ns = row->last_ns,
							    .writes = row->key.kind.writes });
	}
	merge_uses(judge);
	for (size_t i = 0; i < judge->uses.count; i++) {
		struct byte_use *use = &judge->uses.items[i];

		use->thread = i ? use[-1].thread + (use[-1].tid != use->tid) : 0;
		widen_in_time(use);
	}
}

static void map_bytes(struct line_facts *facts)
{
	struct judge *judge = facts->judge;
	size_t cells = (ARRAY_LAST(&judge->uses)->thread + 1) * (size_t)facts->line_size;

	ARRAY_RESERVE(&judge->thread_bytes, cells);
	memset(judge->thread_bytes.items, 0, cells * sizeof(uint64_t));
	ARRAY_FOR_EACH(use, &judge->uses) {
		for (uint32_t byte = use->offset; byte < use->offset + use->size; byte++) {
			judge->thread_bytes.items[use->thread * facts->line_size + byte] +=
				use->weight;
			facts->written[byte] |= use->writes;
		}
	}
}

static bool overlaps(const struct byte_use *use, uint32_t offset, uint32_t size)
{
	return use->offset < offset + size && offset < use->offset + use->size;
}

static bool conflicts(const struct line_facts *facts, const struct byte_use *a,
		      const struct byte_use *b)
{
	return a->tid != b->tid && (a->writes || b->writes) &&
	       (facts->any_time || (a->from_ns <= b->until_ns && b->from_ns <= a->until_ns));
}

static bool also_contends_for(const struct line_facts *facts, uint32_t thread,
			      const struct byte_use *use)
{
	uint64_t weight = facts->judge->thread_bytes.items[thread * facts->line_size + use->offset];

	return facts->written[use->offset] && weight * NEGLIGIBLE_RATIO >= use->weight;
}

static struct balance weigh_use(const struct line_facts *facts, struct byte_use *use)
{
	double truly = 0, falsely = 0, weight = use->weight;

	ARRAY_FOR_EACH(other, &facts->judge->uses) {
		if (!conflicts(facts, use, other))
			continue;
		/* A lock and the data that it guards gain nothing from moving apart. */
		if (overlaps(use, other->offset, other->size))
			truly += other->weight;
		else if (!also_contends_for(facts, other->thread, use) ||
			 !also_contends_for(facts, use->thread, other))
			falsely += other->weight;
	}
	use->truly_shared = truly > 0 && truly >= real_share * (truly + falsely);
	if (truly + falsely == 0)
		return (struct balance){ 0 };
	return (struct balance){ weight * truly / (truly + falsely),
				 weight * falsely / (truly + falsely) };
}

/* Thin samples of bytes that all threads use look like private bytes, so they prove little. */
static struct balance weigh_line(const struct line_facts *facts)
{
	struct balance sum = { 0 };
	bool repeated = false;

	ARRAY_FOR_EACH(use, &facts->judge->uses) {
		struct balance part = weigh_use(facts, use);

		sum.truly += part.truly;
		*(use->weight >= CREDIBLE_WEIGHT ? &sum.falsely : &sum.unknown) += part.falsely;
		repeated |= use->weight > 1;
	}
	if (sum.truly == 0 && repeated)
		return (struct balance){ .falsely = sum.falsely + sum.unknown };
	return sum;
}

static void assume_writes_if_unseen(struct judge *judge)
{
	ARRAY_FOR_EACH(use, &judge->uses)
		if (use->writes)
			return;
	ARRAY_FOR_EACH(use, &judge->uses)
		use->writes = true;
}

enum verdict verdict_judge(struct judge *judge, const struct tally_line *line,
			   const struct row_size *sizes, uint32_t line_size,
			   enum unseen_writes unseen)
{
	struct line_facts facts = { judge, line_size };

	gather_uses(judge, line, sizes);
	if (!judge->uses.count)
		return VERDICT_UNCLEAR;
	if (unseen == UNSEEN_WRITES_CERTAIN)
		assume_writes_if_unseen(judge);
	map_bytes(&facts);
	struct balance balance = weigh_line(&facts);

	/* The line is contended, so if no two uses were seen at once, the samples are too few to
	 * tell when. */
	if (balance.truly + balance.falsely + balance.unknown == 0) {
		facts.any_time = true;
		balance = weigh_line(&facts);
	}
	double known = balance.truly + balance.falsely;

	if (known <= balance.unknown)
		return VERDICT_UNCLEAR;
	if (balance.truly < real_share * known)
		return VERDICT_FALSE_SHARING;
	return balance.falsely < real_share * known ? VERDICT_TRUE_SHARING : VERDICT_MIXED;
}

bool verdict_truly_shared(const struct judge *judge, uint32_t offset, uint32_t size)
{
	uint64_t shared = 0, all = 0;

	ARRAY_FOR_EACH(use, &judge->uses) {
		if (!overlaps(use, offset, size))
			continue;
		all += use->weight;
		shared += use->truly_shared ? use->weight : 0;
	}
	return 2 * shared > all;
}

void judge_fini(struct judge *judge)
{
	ARRAY_FREE(&judge->uses);
	ARRAY_FREE(&judge->thread_bytes);
}
