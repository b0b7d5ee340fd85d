// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/grouping.h"

#include "util/analysis/findings/line_accesses.h"
#include "util/analysis/findings/stable_names.h"
#include "util/analysis/naming/line_access.h"
#include "util/base/intern.h"
#include "util/base/scoped.h"

enum {
	/* Names cost a look at the debug information. Later lines follow the first of their pool.
	 */
	LINES_NAMED_SINGLY = 64,
};

/* A write with less than this part of the busiest one's weight may be missed by another run. */
static const double min_write_part = 0.1;
/* Of the samples, for a finding that is inferred from hardware samples. */
static const double min_inferred_share = 0.001;

/* Written data with one kind of sharing. Those of one finding form a tree. */
struct cause {
	struct cause_key {
		const char *name; /* interned */
		uint64_t sharing; /* enum verdict, with mixed taken as false */
	} key;
	size_t parent; /* its own position, at a root */
	double weight;
	/* At a root, of the whole tree. */
	double share, contended_share;
	bool has_snoops;
	double heaviest;
	const char *first_name;
	struct ranked_finding *finding;
};

struct cause_of {
	struct {
		uint64_t first, second;
	} key;
	size_t cause; /* position + 1 */
};

struct ranked_finding {
	struct finding finding;
	struct line_summary *total;
	size_t *lines;
	uint64_t metric;
};

struct grouping {
	struct contention *contention;
	struct intern names;
	struct hash_table causes;
	struct hash_table by_pool; /* and by the kind of sharing */
	size_t *by_line; /* a cause for each of the tally's lines, whose places outlast a ranking */
};

static void grouping_fini(struct grouping *grouping)
{
	intern_fini(&grouping->names);
	hash_table_fini(&grouping->causes);
	hash_table_fini(&grouping->by_pool);
	free(grouping->by_line);
}

static enum verdict sharing_of(enum verdict verdict)
{
	return verdict == VERDICT_MIXED ? VERDICT_FALSE_SHARING : verdict;
}

static struct cause *root_of(const struct grouping *grouping, size_t position)
{
	struct cause *causes = HASH_ENTRIES(&grouping->causes, struct cause);

	while (causes[position].parent != position)
		position = causes[position].parent = causes[causes[position].parent].parent;
	return &causes[position];
}

static size_t add_cause(struct grouping *grouping, struct cause_key key, double weight)
{
	size_t count = grouping->causes.count;
	struct cause *cause = HASH_INSERT(&grouping->causes, struct cause, &key);
	size_t position = cause - HASH_ENTRIES(&grouping->causes, struct cause);

	if (position == count)
		cause->parent = position;
	cause->weight += weight;
	return position;
}

/* Where no write was sampled, any access may be one. */
static double write_weight(const struct line_access *access, bool any_writes)
{
	return access->writes || !any_writes ? access_weight(access) : 0;
}

/* Joins the causes on the line at @position, and returns one of them. */
static size_t name_line(struct grouping *grouping, size_t position)
{
	struct contention *contention = grouping->contention;
	enum verdict sharing = sharing_of(contention->summaries[position].verdict);
	SCOPED(arena) arena = { 0 };
	struct line_detail detail;
	struct line_use use;
	size_t joined = SIZE_MAX;
	bool any_writes = false;
	double heaviest = 0;

	line_accesses_describe(contention, position, &arena, &detail, &use);
	naming_describe(contention->naming, &use, &detail, &arena);
	for (size_t i = 0; i < detail.access_count; i++)
		any_writes |= detail.accesses[i].writes;
	for (size_t i = 0; i < detail.access_count; i++)
		heaviest = MAX(heaviest, write_weight(&detail.accesses[i], any_writes));
	for (size_t i = 0; i < detail.access_count; i++) {
		double weight = write_weight(&detail.accesses[i], any_writes);

		if (weight < min_write_part * heaviest)
			continue;
		const char *name = stable_data_name(&detail, i, contention->line_size, &arena);
		size_t cause = add_cause(
			grouping,
			(struct cause_key){ intern_text(&grouping->names, name), sharing }, weight);

		if (joined != SIZE_MAX)
			root_of(grouping, cause)->parent = root_of(grouping, joined)->parent;
		joined = cause;
	}
	return joined;
}

static void find_causes(struct grouping *grouping)
{
	const struct contention *contention = grouping->contention;

	for (size_t i = 0; i < contention->line_count; i++) {
		const struct judgement *judged = contention->lines[i].judgement;
		uint64_t pool[] = { judged->pool, sharing_of(judged->verdict) };

		if (!judged->evidence)
			continue;
		struct cause_of *first = HASH_INSERT(&grouping->by_pool, struct cause_of, pool);
		size_t cause = first->cause && i >= LINES_NAMED_SINGLY ? first->cause :
									 name_line(grouping, i) + 1;

		first->cause = first->cause ? first->cause : cause;
		grouping->by_line[judged - contention->judgements] = cause - 1;
	}
}

/* The root of the causes on the line at @position; NULL if it has no verdict. */
static struct cause *cause_of_line(const struct grouping *grouping, size_t position)
{
	struct listed_line line = grouping->contention->lines[position];

	if (!line.judgement->evidence)
		return NULL;
	return root_of(grouping,
		       grouping->by_line[line.judgement - grouping->contention->judgements]);
}

static void drop_small_causes(const struct grouping *grouping)
{
	struct contention *contention = grouping->contention;
	double min_share = source_traits[contention->recording->source].measures_time ?
				   MIN_TIME_PERCENT / 100.0 :
				   min_inferred_share;
	bool dropped = false;

	for (size_t i = 0; i < contention->line_count; i++) {
		struct cause *cause = cause_of_line(grouping, i);

		if (!cause)
			continue;
		cause->share += contention->summaries[i].share;
		cause->contended_share += contention->summaries[i].contended_share;
		cause->has_snoops |= contention->summaries[i].evidence == EVIDENCE_HARDWARE;
	}
	for (size_t i = 0; i < contention->line_count; i++) {
		const struct cause *cause = cause_of_line(grouping, i);

		if (!cause || cause->has_snoops ||
		    (cause->share >= min_share && cause->contended_share >= min_share / 2))
			continue;
		contention_drop_verdict(contention, i);
		dropped = true;
	}
	if (dropped)
		contention_rank(contention);
}

/* The first in the alphabet among the busy ones: which is busiest differs between runs. */
static void choose_names(const struct grouping *grouping)
{
	HASH_FOR_EACH(cause, &grouping->causes, struct cause) {
		struct cause *root = root_of(grouping, cause->parent);

		root->heaviest = MAX(root->heaviest, cause->weight);
	}
	HASH_FOR_EACH(cause, &grouping->causes, struct cause) {
		struct cause *root = root_of(grouping, cause->parent);

		if (cause->weight >= 2 * min_write_part * root->heaviest &&
		    (!root->first_name || strcmp(cause->key.name, root->first_name) < 0))
			root->first_name = cause->key.name;
	}
}

static void add_to_total(struct line_summary *total, const struct line_summary *line)
{
	total->samples += line->samples;
	total->contended += line->contended;
	total->share += line->share;
	total->contended_share += line->contended_share;
	total->support += line->evidence == total->evidence ? line->support : 0;
	total->same_node_snoops += line->same_node_snoops;
	total->cycles += line->cycles;
	total->from_ns = MIN(total->from_ns, line->from_ns);
	total->until_ns = MAX(total->until_ns, line->until_ns);
	counts_add(&total->counts, &line->counts);
}

struct seen_users {
	uint64_t key;
};

static void sum_lines(struct ranked_finding *ranked, const struct contention *contention)
{
	const size_t *lines = ranked->lines, *end = lines + ranked->finding.line_count;
	struct line_summary *total = ranked->total;
	SCOPED(id_set) threads = { 0 };
	SCOPED(id_set) cpus = { 0 };
	SCOPED(tally_rows) rows = { 0 };
	SCOPED(hash_table) seen = { 0 };
	uint64_t mixed = 0;

	*total = contention->summaries[lines[0]];
	for (const size_t *line = lines; line < end; line++) {
		const struct line_summary *summary = &contention->summaries[*line];

		if (line > lines)
			add_to_total(total, summary);
		mixed += summary->verdict == VERDICT_MIXED ? summary->samples : 0;
		if (HASH_FIND(&seen, struct seen_users, &contention->lines[*line].users))
			continue;
		HASH_INSERT(&seen, struct seen_users, &contention->lines[*line].users);
		tally_line_read(contention->lines[*line].tally, &rows);
		tally_rows_add_users(&rows, &threads, &cpus);
	}
	total->verdict = 2 * mixed > total->samples ? VERDICT_MIXED : sharing_of(total->verdict);
	total->thread_count = threads.ids.count - id_set_has(&threads, -1);
	total->cpu_count = cpus.ids.count - id_set_has(&cpus, -1);
	ranked->metric = ranking_metric(contention->options.ranking, total);
}

/* Returns the findings in the order of their first lines, and stores their @count. */
static struct ranked_finding *gather_findings(const struct grouping *grouping, size_t *count,
					      struct arena *arena)
{
	const struct contention *contention = grouping->contention;
	struct ranked_finding *all = xcalloc(grouping->causes.count, sizeof(*all));

	for (size_t i = 0; i < contention->line_count; i++) {
		struct cause *cause = cause_of_line(grouping, i);

		if (cause && !cause->finding) {
			cause->finding = &all[(*count)++];
			cause->finding->finding.key =
				arena_printf(arena, "%s:%s", verdict_name(cause->key.sharing),
					     cause->first_name);
		}
		if (cause)
			cause->finding->finding.line_count++;
	}
	for (struct ranked_finding *ranked = all; ranked < all + *count; ranked++) {
		ranked->finding.total = ranked->total = ARENA_NEW(arena, struct line_summary, 1);
		ranked->finding.lines = ranked->lines =
			ARENA_NEW(arena, size_t, ranked->finding.line_count);
		ranked->finding.line_count = 0;
	}
	for (size_t i = 0; i < contention->line_count; i++) {
		const struct cause *cause = cause_of_line(grouping, i);

		if (cause)
			cause->finding->lines[cause->finding->finding.line_count++] = i;
	}
	return all;
}

static int compare_findings(const void *left, const void *right)
{
	const struct ranked_finding *a = left, *b = right;

	return a->metric != b->metric ? COMPARE(b->metric, a->metric) :
					COMPARE(a->lines[0], b->lines[0]);
}

static void list_other_lines(struct findings *findings, struct finding *list,
			     const struct contention *contention, struct arena *arena)
{
	for (size_t i = 0; i < contention->line_count; i++)
		if (!contention->summaries[i].finding)
			list[findings->list_count++] =
				(struct finding){ NULL, &contention->summaries[i],
						  arena_copy(arena, &i, 1, sizeof(i)), 1 };
}

void grouping_list_findings(struct findings *findings, struct contention *contention,
			    struct arena *arena)
{
	SCOPED(grouping) grouping = { contention, .by_line = xcalloc(contention->tally.lines.count,
								     sizeof(size_t)) };
	size_t count = 0;

	find_causes(&grouping);
	drop_small_causes(&grouping);
	choose_names(&grouping);
	SCOPED_FREE struct ranked_finding *ranked = gather_findings(&grouping, &count, arena);
	bool show_all = contention->options.show_all;
	struct finding *list =
		ARENA_NEW(arena, struct finding, show_all ? contention->line_count : count);

	for (size_t i = 0; i < count; i++)
		sum_lines(&ranked[i], contention);
	qsort(ranked, count, sizeof(*ranked), compare_findings);
	for (size_t i = 0; i < count; i++) {
		list[i] = ranked[i].finding;
		ranked[i].total->finding = i + 1;
		for (size_t line = 0; line < list[i].line_count; line++)
			contention->summaries[list[i].lines[line]].finding = i + 1;
	}
	findings->list = list;
	findings->finding_count = findings->list_count = count;
	if (show_all)
		list_other_lines(findings, list, contention, arena);
}
