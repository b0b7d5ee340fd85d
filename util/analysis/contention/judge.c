// SPDX-License-Identifier: GPL-2.0-only
/*
 * A line whose own pairs settle it is judged alone. The others are judged in pools: lines of one
 * variable or allocation site whose busiest writer is one instruction, such as the 512 lines of an
 * array of which each has eight samples. A pool's window doubles until it has enough pairs. If it
 * never has, snoops or watchpoints can still prove that a line is contended.
 */
#include "util/analysis/contention/judge.h"

#include "util/analysis/contention/bursts.h"
#include "util/analysis/contention/verdict.h"
#include "util/base/scoped.h"
#include "util/heap/ownership.h"

enum {
	MAX_WIDENINGS = 4,
	MIN_PAIRED = 5,
	MIN_SNOOPS = 5,
	MIN_WRITES = 3,
	WELL_SEEN = 24, /* sightings of one thread */
	FEW_PAIRS = 48,
	JOBS_PER_WORKER = 64,
	MIN_MISSED_PAIRS = 6, /* a line that lacks all of so many is unlike its pool */
};

/*
 * A line moves only as often as it is written, and as a second thread wants it. So where samples
 * measure time, both must show in it: in this share of all samples, or of those on the line.
 */
static const double min_cause_share = 0.0025, min_cause_part = 0.2;
/* CPUs that take turns snoop at each hand-over. Snoops on this part of the samples are more. */
static const double frequent_snoops = 0.05;
/* Bytes with less than this part of the meetings of the most shared only change hands. */
static const double min_meeting_part = 0.01;
static const struct pair_search any_time = { .window_ns = UINT64_MAX };

/* A line with a write and two users, or with snoops. */
struct candidate {
	uint64_t pool;
	struct tally_line *line;
	struct touch_list touches;
	struct time_span used; /* from its first access to its last */
	struct judgement *result;
	uint64_t samples;
	uint64_t snoops, proving_snoops;
	uint64_t writes, visits; /* sightings that write, and those not of the busiest thread */
	int32_t well_seen_tid; /* the busiest thread, if its sightings show which bytes it uses */
	struct hit_choice hits;
	bool assumes_writes, has_two_users;
};

struct pool {
	struct candidate *lines;
	size_t count;
};

/* One worker's memory, reused from line to line. */
struct scratch {
	struct row_sites sites;
	size_t recent_line;
	struct tally_rows rows;
	struct sightings sightings;
	struct hash_table threads;
	ARRAY(struct candidate) unsettled;
	char apart[64]; /* keeps the next worker's off this one's cache line */
};

struct judging {
	struct recording *recording;
	const struct recording_totals *totals;
	const struct tally *tally;
	struct judgement *results;
	size_t lines_per_job;
	uint32_t line_size;
	struct pair_search search; /* with the narrowest window */
	ARRAY(struct candidate) candidates; /* those that are judged in pools */
	ARRAY(struct pool) pools;
	struct scratch *scratch;
};

static void judging_fini(struct judging *judging)
{
	for (unsigned i = 0; judging->scratch && i < judging->recording->workers.count; i++) {
		row_sites_fini(&judging->scratch[i].sites);
		ARRAY_FREE(&judging->scratch[i].unsettled);
		tally_rows_fini(&judging->scratch[i].rows);
		ARRAY_FREE(&judging->scratch[i].sightings.list);
		hash_table_fini(&judging->scratch[i].threads);
	}
	free(judging->scratch);
	ARRAY_FREE(&judging->candidates);
	ARRAY_FREE(&judging->pools);
}

static bool verdict_has_true_sharing(enum verdict verdict)
{
	return verdict == VERDICT_TRUE_SHARING || verdict == VERDICT_MIXED;
}

static bool is_hitm(enum access_class class)
{
	return class == CLASS_LOAD_LOCAL_HITM || class == CLASS_LOAD_REMOTE_HITM;
}

/* Of some of a line's rows. Zeroed is none. */
struct row_users {
	const struct row_key *first;
	bool two_cpus, two_threads, written;
};

static void add_user(struct row_users *users, const struct row_key *key)
{
	users->first = users->first ? users->first : key;
	users->two_cpus |= key->cpu != users->first->cpu;
	users->two_threads |= key->tid != users->first->tid;
	users->written |= key->kind.writes;
}

static bool are_two(const struct row_users *users)
{
	if (users->two_cpus)
		return users->two_threads || users->first->tid < 0;
	return users->two_threads && users->first->cpu < 0;
}

/* Fills what the rows tell. False if the line cannot be contended. */
static bool survey_rows(const struct judging *judging, struct candidate *candidate,
			const struct tally_rows *rows)
{
	bool local_hitm_proves = !source_traits[judging->recording->source].snoops_own_cache;
	struct row_users all = { 0 }, marked = { 0 };
	bool modified = false;

	ARRAY_FOR_EACH(row, &rows->list) {
		struct access_kind kind = row->key.kind;
		uint64_t snoops = kind.snooped * tally_row_samples(row);

		if (row->key.wrong_path)
			continue;
		add_user(&all, &row->key);
		if (row->is_marked)
			add_user(&marked, &row->key);
		candidate->samples += tally_row_samples(row);
		candidate->snoops += snoops;
		if (local_hitm_proves || kind.class != CLASS_LOAD_LOCAL_HITM)
			candidate->proving_snoops += snoops;
		modified |= is_hitm(kind.class);
	}
	candidate->has_two_users = are_two(&all);
	/* Which other lines are candidates is chance, and the result must not depend on it. */
	if (!candidate->snoops)
		return are_two(&marked) && marked.written;
	/* A thread's own cache does not give it one line again and again while another uses it. */
	if (candidate->has_two_users && candidate->snoops >= MIN_SNOOPS)
		candidate->proving_snoops = candidate->snoops;
	/* A peer snoop may bring a clean line, so it proves no write where stores were sampled. */
	candidate->assumes_writes =
		!all.written && (modified || !counts_get(&judging->totals->counts, COUNTER_STORES));
	return (all.written || candidate->assumes_writes) &&
	       (candidate->has_two_users || candidate->proving_snoops >= MIN_SNOOPS);
}

/* Rows of one instruction and offset are neighbours. Without a write, the busiest of all. */
static const struct tally_row *busiest_writer(const struct tally_rows *rows)
{
	const struct tally_row *best = rows->list.items, *first = best;
	uint64_t best_weight = 0, weight = 0;

	ARRAY_FOR_EACH(row, &rows->list) {
		if (row->key.ip != first->key.ip ||
		    row->key.byte.position != first->key.byte.position) {
			first = row;
			weight = 0;
		}
		weight += row->key.kind.writes ? row->count << 24 : row->count;
		if (weight > best_weight) {
			best_weight = weight;
			best = row;
		}
	}
	return best;
}

/* Touches do not keep their instruction, so each gets the size of the busiest row at its offset. */
static void size_touches(const struct judging *judging, struct candidate *candidate,
			 const struct tally_rows *rows)
{
	const struct tally_line *line = candidate->line;
	const struct tally_row *busiest[MAX_UNSIZED_HEAD + MAX_TOUCHED_BYTES];
	const struct tally_row **at_offset = busiest + MAX_UNSIZED_HEAD;
	size_t kept = 0;

	memset(busiest, 0, (MAX_UNSIZED_HEAD + judging->line_size) * sizeof(*busiest));
	ARRAY_FOR_EACH(row, &rows->list) {
		int offset = (int)tally_row_offset(line, row) - row->key.head;

		if (!row->key.size && (!at_offset[offset] || row->count > at_offset[offset]->count))
			at_offset[offset] = row;
	}
	for (size_t i = 0; i < candidate->touches.count; i++) {
		struct touch touch = candidate->touches.items[i];

		if (!touch.size && at_offset[touch.offset])
			touch.size = MIN(at_offset[touch.offset]->bytes +
						 at_offset[touch.offset]->key.head,
					 UINT8_MAX);
		touch.writes |= candidate->assumes_writes;
		if (touch.size)
			candidate->touches.items[kept++] = touch;
	}
	candidate->touches.count = kept;
}

struct thread_sightings {
	uint64_t key, count;
};

static void count_causes(struct candidate *candidate, struct scratch *scratch)
{
	uint64_t busiest = 0;

	hash_table_clear(&scratch->threads);
	ARRAY_FOR_EACH(sighting, &scratch->sightings.list) {
		uint64_t tid = (uint32_t)sighting->touches->tid;
		uint64_t own =
			++HASH_INSERT(&scratch->threads, struct thread_sightings, &tid)->count;

		if (own > busiest && own >= WELL_SEEN)
			candidate->well_seen_tid = sighting->touches->tid;
		busiest = MAX(busiest, own);
		candidate->writes += sighting->writes;
	}
	candidate->visits = scratch->sightings.list.count - busiest;
}

static struct pair_counts count_pairs(struct pool pool, const struct pair_search *search,
				      struct scratch *scratch)
{
	struct pair_counts counts = { 0 };

	for (size_t i = 0; i < pool.count; i++) {
		sightings_gather(&scratch->sightings, pool.lines[i].touches, pool.lines[i].hits);
		pair_counts_add(&counts, &scratch->sightings, search);
	}
	return counts;
}

/* Which bytes are shared, should the pool turn out to share any. */
static void find_shared_bytes(const struct judging *judging, struct candidate *candidate,
			      struct pair_search search, struct scratch *scratch)
{
	uint32_t meets[MAX_TOUCHED_BYTES] = { 0 }, most = 0;

	search.meets_by_byte = meets;
	/* A line of a pool may have had no meeting of its own. */
	if (!count_pairs((struct pool){ candidate, 1 }, &search, scratch).far.meets)
		for (size_t i = 0; i < candidate->touches.count; i++)
			meets[MAX(candidate->touches.items[i].offset, 0)] +=
				candidate->touches.items[i].writes;
	for (uint32_t byte = 0; byte < judging->line_size; byte++)
		most = MAX(most, meets[byte]);
	for (uint32_t byte = 0; byte < judging->line_size; byte++)
		if (meets[byte] && meets[byte] >= min_meeting_part * most)
			candidate->result->shared_bytes[byte / 64] |= UINT64_C(1) << byte % 64;
}

/* A few pairs can miss each other by luck, as on the words of a mutex. All the pairs cannot. */
static bool may_be_apart_by_luck(struct pool pool, const struct pair_counts *counts,
				 struct scratch *scratch)
{
	if (counts->far.pairs >= FEW_PAIRS)
		return false;
	struct pair_counts whole_run = count_pairs(pool, &any_time, scratch);

	return verdict_of_bytes(&whole_run) != VERDICT_FALSE_SHARING;
}

static void judge_bytes(const struct judging *judging, struct pool pool, struct pair_search search,
			const struct pair_counts *counts, struct scratch *scratch)
{
	enum verdict verdict = verdict_of_bytes(counts);
	SCOPED(hash_table) by_threads = { 0 };

	if (verdict == VERDICT_FALSE_SHARING && may_be_apart_by_luck(pool, counts, scratch))
		verdict = VERDICT_UNCLEAR;
	search.by_threads = &by_threads;
	for (size_t i = 0; verdict_has_true_sharing(verdict) && i < pool.count; i++)
		find_shared_bytes(judging, &pool.lines[i], search, scratch);
	if (verdict == VERDICT_TRUE_SHARING)
		verdict = verdict_of_threads(counts, &by_threads);
	for (struct candidate *candidate = pool.lines; candidate < pool.lines + pool.count;
	     candidate++) {
		if (!candidate->result->evidence)
			continue;
		candidate->result->verdict = verdict;
		candidate->result->timed = search.window_ns != UINT64_MAX;
	}
}

static struct time_span time_in_use(struct pool pool)
{
	struct time_span used = { TIME_UNKNOWN, 0 };

	for (size_t i = 0; i < pool.count; i++)
		used = time_span_union(used, pool.lines[i].used);
	return used;
}

static void set_evidence(struct candidate *candidate, enum evidence evidence, uint64_t support,
			 struct time_span span, double contended_part)
{
	candidate->result->evidence = evidence;
	candidate->result->support = support;
	candidate->result->span = span;
	candidate->result->contended_part = contended_part;
}

static struct candidate sum_pool(struct pool pool)
{
	struct candidate sum = { 0 };

	for (const struct candidate *line = pool.lines; line < pool.lines + pool.count; line++) {
		sum.samples += line->samples;
		sum.snoops += line->snoops;
		sum.proving_snoops += line->proving_snoops;
		sum.writes += line->writes;
		sum.visits += line->visits;
	}
	return sum;
}

static bool has_frequent_cause(const struct judging *judging, const struct candidate *sum)
{
	double all = counts_get(&judging->totals->counts, COUNTER_SAMPLES);
	double least = MIN(min_cause_share * all, min_cause_part * sum->samples);

	if (!source_traits[judging->recording->source].measures_time)
		return sum->writes >= MIN_WRITES;
	return sum->writes >= least && sum->visits >= least;
}

/* A run that is too short to show turns cannot rule them out, so it must show use at once. */
static bool may_be_at_once(const struct judging *judging, const struct pair_counts *counts,
			   const struct pair_search *search)
{
	return !search->timer_ns || verdict_has_close_pairs(counts, search) ||
	       counts_get(&judging->totals->counts, COUNTER_SAMPLES) >= ENOUGH_TIMER_SAMPLES;
}

/* The pairs on a line grow with this. */
static double square_of_touches(const struct candidate *candidate)
{
	return (double)candidate->touches.count * candidate->touches.count;
}

/* False, with nothing decided, if too few sightings are paired. */
static bool find_timing_evidence(struct pool pool, const struct candidate *sum, uint64_t window_ns,
				 struct scratch *scratch)
{
	SCOPED(contended_time) time = { 0 };
	SCOPED_FREE uint64_t *paired = xcalloc(pool.count, sizeof(*paired));
	struct time_span used = time_in_use(pool);
	double squares = 0;

	for (size_t i = 0; i < pool.count; i++) {
		uint64_t before = time.paired;

		sightings_gather(&scratch->sightings, pool.lines[i].touches,
				 (struct hit_choice){ 0 });
		contended_time_add(&time, &scratch->sightings, window_ns);
		paired[i] = time.paired - before;
		squares += square_of_touches(&pool.lines[i]);
	}
	if (time.paired < MIN_PAIRED)
		return false;
	contended_time_join(&time, used, window_ns);
	if (time.spans.count)
		used = (struct time_span){ time.spans.items->first_ns,
					   ARRAY_LAST(&time.spans)->last_ns };
	for (size_t i = 0; i < pool.count; i++) {
		struct candidate *line = &pool.lines[i];
		bool by_snoops = line->snoops && sum->snoops >= MIN_SNOOPS;

		if (!paired[i] && !by_snoops &&
		    time.paired * square_of_touches(line) >= MIN_MISSED_PAIRS * squares)
			continue;
		set_evidence(line, by_snoops ? EVIDENCE_HARDWARE : EVIDENCE_INFERRED,
			     by_snoops ? line->snoops : paired[i], used,
			     contended_time_part(&time, line->touches));
	}
	return true;
}

/* Without close pairs, the verdict goes by who used which bytes at any time. */
static void judge_by_snoops(const struct judging *judging, struct pool pool,
			    struct scratch *scratch)
{
	struct pair_counts counts = count_pairs(pool, &any_time, scratch);
	struct time_span used = time_in_use(pool);

	for (struct candidate *line = pool.lines; line < pool.lines + pool.count; line++)
		if (line->snoops)
			set_evidence(line, EVIDENCE_HARDWARE, line->snoops, used, 1);
	judge_bytes(judging, pool, any_time, &counts, scratch);
}

/*
 * Hits come in bursts, so they say nothing of the lift. They do show which bytes a thread uses, but
 * only among those that were watched, so the timer speaks for a thread that it has seen enough of.
 */
static void judge_by_watchpoints(const struct judging *judging, struct candidate *candidate,
				 struct scratch *scratch)
{
	struct burst_proof proof = bursts_prove(candidate->touches);
	struct pool alone = { candidate, 1 };

	if (!proof.hits)
		return;
	set_evidence(candidate, EVIDENCE_WATCHPOINT, proof.hits, time_in_use(alone), proof.part);
	candidate->hits = (struct hit_choice){ true, candidate->well_seen_tid };
	struct pair_counts counts = count_pairs(alone, &judging->search, scratch);

	judge_bytes(judging, alone, judging->search, &counts, scratch);
}

static void judge_pool(const struct judging *judging, struct pool pool, struct pair_search search,
		       const struct pair_counts *counts, struct scratch *scratch)
{
	struct candidate sum = sum_pool(pool);
	bool takes_turns = verdict_takes_turns(counts, &search);

	if (search.window_ns && !takes_turns && may_be_at_once(judging, counts, &search) &&
	    has_frequent_cause(judging, &sum) &&
	    find_timing_evidence(pool, &sum, search.window_ns, scratch))
		judge_bytes(judging, pool, search, counts, scratch);
	else if (sum.proving_snoops >= MAX(MIN_SNOOPS, takes_turns * frequent_snoops * sum.samples))
		judge_by_snoops(judging, pool, scratch);
	else if (!verdict_surely_takes_turns(counts, &search))
		for (size_t i = 0; i < pool.count; i++)
			judge_by_watchpoints(judging, &pool.lines[i], scratch);
}

/* Fills the candidate from its line's rows and touches. False if it cannot be contended. */
static bool prepare(const struct judging *judging, struct candidate *candidate,
		    struct scratch *scratch)
{
	size_t number = line_set_find_near(&judging->totals->candidates, &candidate->line->key,
					   &scratch->recent_line);
	struct tally_rows *rows = &scratch->rows;

	if (number == LINE_NOT_IN_SET)
		return false;
	tally_line_read(candidate->line, rows);
	if (!survey_rows(judging, candidate, rows))
		return false;
	row_sites_set_sizes(&scratch->sites, candidate->line, rows, judging->line_size);
	candidate->used = (struct time_span){ TIME_UNKNOWN, 0 };
	ARRAY_FOR_EACH(row, &rows->list)
		candidate->used = time_span_union(
			candidate->used, (struct time_span){ row->first_ns, row->last_ns });
	if (!rows->list.count)
		return false;
	candidate->pool = row_sites_pool(&scratch->sites, busiest_writer(rows));
	candidate->touches = touches_of_line(&judging->tally->touches, number);
	size_touches(judging, candidate, rows);
	touch_list_sort(candidate->touches);
	candidate->result->pool = candidate->pool;
	candidate->result->sized_touches = candidate->touches.count;
	return true;
}

static void judge_alone(const struct judging *judging, struct candidate *candidate,
			struct scratch *scratch)
{
	struct pair_counts counts = { 0 };

	sightings_gather(&scratch->sightings, candidate->touches, (struct hit_choice){ 0 });
	count_causes(candidate, scratch);
	if (judging->search.window_ns)
		pair_counts_add(&counts, &scratch->sightings, &judging->search);
	if (verdict_is_settled(&counts, &judging->search) || !candidate->has_two_users)
		judge_pool(judging, (struct pool){ candidate, 1 }, judging->search, &counts,
			   scratch);
	else
		ARRAY_PUSH(&scratch->unsettled, *candidate);
}

static bool judge_each_alone(void *context, unsigned worker, size_t job, struct error *err UNUSED)
{
	const struct judging *judging = context;
	size_t first = job * judging->lines_per_job;

	for (size_t i = first; i < MIN(first + judging->lines_per_job, judging->tally->lines.count);
	     i++) {
		struct candidate candidate = { .line = &judging->tally->lines.items[i],
					       .result = &judging->results[i] };

		if (prepare(judging, &candidate, &judging->scratch[worker]))
			judge_alone(judging, &candidate, &judging->scratch[worker]);
	}
	return true;
}

static bool judge_together(void *context, unsigned worker, size_t job, struct error *err UNUSED)
{
	const struct judging *judging = context;
	struct pool pool = judging->pools.items[job];
	struct scratch *scratch = &judging->scratch[worker];
	struct pair_search search = judging->search;
	struct pair_counts counts = { 0 };

	for (unsigned widenings = 0; search.window_ns; widenings++) {
		counts = count_pairs(pool, &search, scratch);
		if (!verdict_needs_wider_window(&counts) || widenings == MAX_WIDENINGS)
			break;
		search.window_ns *= 2;
	}
	judge_pool(judging, pool, search, &counts, scratch);
	return true;
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return a->pool != b->pool ? COMPARE(a->pool, b->pool) :
				    line_key_compare(&a->line->key, &b->line->key);
}

static void list_pools(struct judging *judging)
{
	for (unsigned i = 0; i < judging->recording->workers.count; i++) {
		ARRAY_FOR_EACH(candidate, &judging->scratch[i].unsettled)
			ARRAY_PUSH(&judging->candidates, *candidate);
		ARRAY_FREE(&judging->scratch[i].unsettled);
	}
	ARRAY_SORT(&judging->candidates, compare_candidates);
	struct candidate *lines = judging->candidates.items;
	size_t count = judging->candidates.count;

	for (size_t i = 0; i < count; i++) {
		if (!i || lines[i].pool != lines[i - 1].pool)
			ARRAY_PUSH(&judging->pools, (struct pool){ &lines[i] });
		ARRAY_LAST(&judging->pools)->count++;
	}
}

struct pool_verdict {
	uint64_t key;
	enum verdict verdict; /* VERDICT_UNCLEAR if its lines differ */
};

/* A line with too few touches of its own is taken to be like the others of its pool. */
static void settle_unclear(struct judgement *results, size_t count)
{
	SCOPED(hash_table) pools = { 0 };

	for (const struct judgement *line = results; line < results + count; line++) {
		if (line->verdict == VERDICT_NONE || line->verdict == VERDICT_UNCLEAR)
			continue;
		struct pool_verdict *pool = HASH_INSERT(&pools, struct pool_verdict, &line->pool);

		pool->verdict = !pool->verdict || pool->verdict == line->verdict ? line->verdict :
										   VERDICT_UNCLEAR;
	}
	for (struct judgement *line = results; line < results + count; line++) {
		const struct pool_verdict *pool =
			line->verdict == VERDICT_UNCLEAR ?
				HASH_FIND(&pools, struct pool_verdict, &line->pool) :
				NULL;

		if (pool)
			line->verdict = pool->verdict;
	}
}

static struct pair_search narrowest_search(const struct recording *recording,
					   const struct recording_totals *totals)
{
	/* A damaged file can claim any period. */
	uint64_t period_ns = MIN(totals->period_ns, UINT64_MAX >> 16);

	if (totals->first_ns >= totals->last_ns)
		return (struct pair_search){ 0 };
	/* Timers keep their distance, so a window a little short would lose every other pair. */
	return (struct pair_search){ period_ns + period_ns / 8,
				     MIN(sample_source_timer_ns(&recording->file), period_ns),
				     SHORTEST_TURN_NS };
}

bool judge_lines(struct recording *recording, const struct recording_totals *totals,
		 const struct tally *tally, struct row_sites *sites, struct judgement *results,
		 struct error *err)
{
	static const char stage[] = "Judging";
	SCOPED(judging) judging = {
		.recording = recording,
		.totals = totals,
		.tally = tally,
		.results = results,
		.lines_per_job =
			tally->lines.count / recording->workers.count / JOBS_PER_WORKER + 1,
		.line_size = tally->line_size,
		.search = narrowest_search(recording, totals),
		.scratch = xcalloc(recording->workers.count, sizeof(*judging.scratch)),
	};
	size_t jobs = (tally->lines.count + judging.lines_per_job - 1) / judging.lines_per_job;

	ownership_load(naming_ownership(sites->naming));
	for (unsigned i = 0; i < recording->workers.count; i++)
		row_sites_init(&judging.scratch[i].sites, &recording->machine, sites->symbols,
			       sites->naming, sites->lock);
	if (!workers_run(&recording->workers, stage, jobs, judge_each_alone, &judging, err))
		return false;
	list_pools(&judging);
	if (!workers_run(&recording->workers, stage, judging.pools.count, judge_together, &judging,
			 err))
		return false;
	settle_unclear(results, tally->lines.count);
	return true;
}

bool judgement_shares(const struct judgement *judgement, uint32_t offset, uint32_t size)
{
	for (uint32_t byte = offset;
	     verdict_has_true_sharing(judgement->verdict) && byte < offset + size; byte++)
		if (judgement->shared_bytes[byte / 64] >> byte % 64 & 1)
			return true;
	return false;
}
