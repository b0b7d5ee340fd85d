// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/verdict.h"

/*
 * Each use's samples are split between true and false sharing in proportion to the samples of the
 * uses that conflict with it in either way. So a thread that now and then reads every counter, or
 * sets them up, does not turn per-thread counters into true sharing.
 */
enum {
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

static void map_bytes(struct line_facts *facts)
{
	struct judge *judge = facts->judge;
	size_t threads = ARRAY_LAST(&judge->uses.list)->thread + 1;

	ARRAY_RESERVE(&judge->thread_bytes, threads * facts->line_size);
	ARRAY_RESERVE(&judge->thread_weights, threads);
	memset(judge->thread_bytes.items, 0, threads * facts->line_size * sizeof(uint64_t));
	memset(judge->thread_weights.items, 0, threads * sizeof(uint64_t));
	ARRAY_FOR_EACH(use, &judge->uses.list) {
		judge->thread_weights.items[use->thread] += use->weight;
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

/* How many of @other's samples conflict with @use: those that fall in its time. */
static double conflicting_weight(const struct line_facts *facts, const struct byte_use *use,
				 const struct byte_use *other)
{
	uint64_t from_ns = MAX(use->from_ns, other->from_ns);
	uint64_t until_ns = MIN(use->until_ns, other->until_ns);

	if (use->tid == other->tid || (!use->writes && !other->writes))
		return 0;
	if (facts->any_time)
		return other->weight;
	if (from_ns > until_ns)
		return 0;
	return other->weight * (until_ns - from_ns + 1.0) /
	       (other->until_ns - other->from_ns + 1.0);
}

/* By each thread's own proportions, since one may use the line far less than the other. */
static bool also_contends_for(const struct line_facts *facts, uint32_t thread,
			      const struct byte_use *use)
{
	const uint64_t *totals = facts->judge->thread_weights.items;
	double weight = facts->judge->thread_bytes.items[thread * facts->line_size + use->offset];

	return facts->written[use->offset] && weight / totals[thread] * NEGLIGIBLE_RATIO >=
						      (double)use->weight / totals[use->thread];
}

static struct balance weigh_use(const struct line_facts *facts, struct byte_use *use)
{
	double truly = 0, falsely = 0, weight = use->weight;

	ARRAY_FOR_EACH(other, &facts->judge->uses.list) {
		double conflicting = conflicting_weight(facts, use, other);

		if (!conflicting)
			continue;
		/* A lock and the data that it guards gain nothing from moving apart. */
		if (overlaps(use, other->offset, other->size))
			truly += conflicting;
		else if (!also_contends_for(facts, other->thread, use) ||
			 !also_contends_for(facts, use->thread, other))
			falsely += conflicting;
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

	ARRAY_FOR_EACH(use, &facts->judge->uses.list) {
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
	ARRAY_FOR_EACH(use, &judge->uses.list)
		if (use->writes)
			return;
	ARRAY_FOR_EACH(use, &judge->uses.list)
		use->writes = true;
}

/* The C library's inner functions have no names unless its debug information is installed. */
static bool is_lock_code(struct row_sites *sites, const struct tally_row *row)
{
	const struct mapping *code = row_sites_sample(sites, row).code;
	struct symbol symbol;

	if (symbols_find(sites->symbols, code, row->key.ip, &symbol))
		return strstr(symbol.name, "pthread_") || strstr(symbol.name, "_sem_") ||
		       !strncmp(symbol.name, "sem_", strlen("sem_"));
	return code && strstr(code->backing->path, "/libc.so");
}

/*
 * A lock's constant fields, such as the kind of a mutex, are read first and so take the miss. They
 * cannot be moved away from the lock, and count as written with it. Returns whether there are any.
 */
static bool join_lock_fields(struct line_facts *facts, struct row_sites *sites,
			     const struct tally_line *line)
{
	bool found = false;

	for (const struct tally_row *row = line->rows; row < line->rows + line->row_count; row++) {
		bool *written = &facts->written[tally_row_offset(line, row)];

		if (!*written && is_lock_code(sites, row))
			found = *written = true;
	}
	return found;
}

enum verdict verdict_judge(struct judge *judge, struct row_sites *sites,
			   const struct tally_line *line, const struct row_size *sizes,
			   uint32_t line_size, enum unseen_writes unseen)
{
	struct line_facts facts = { judge, line_size };

	byte_uses_gather(&judge->uses, line, sizes);
	if (!judge->uses.list.count)
		return VERDICT_UNCLEAR;
	if (unseen == UNSEEN_WRITES_CERTAIN)
		assume_writes_if_unseen(judge);
	map_bytes(&facts);
	struct balance balance = weigh_line(&facts);

	/*
	 * The line is contended, so if no two uses were seen at once, the samples are too few to
	 * tell when.
	 */
	if (balance.truly + balance.falsely + balance.unknown == 0) {
		facts.any_time = true;
		balance = weigh_line(&facts);
	}
	if (balance.truly > 0 && balance.falsely > 0 && join_lock_fields(&facts, sites, line))
		balance = weigh_line(&facts);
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

	ARRAY_FOR_EACH(use, &judge->uses.list) {
		if (!overlaps(use, offset, size))
			continue;
		all += use->weight;
		shared += use->truly_shared ? use->weight : 0;
	}
	return 2 * shared > all;
}

void judge_fini(struct judge *judge)
{
	ARRAY_FREE(&judge->uses.list);
	ARRAY_FREE(&judge->thread_bytes);
	ARRAY_FREE(&judge->thread_weights);
}
