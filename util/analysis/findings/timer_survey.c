// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/timer_survey.h"

#include "util/base/scoped.h"

/* Moments are spread evenly over the run. Each is long enough to sample every running thread. */
enum {
	MOMENTS = 4096,
	PERIODS_IN_A_MOMENT = 2,
};

/* Bits are numbers modulo 64, which tells one from several well enough. */
struct moment {
	uint64_t cpus, threads, samples;
};

/* Samples without an address in one binary. */
struct blind_code {
	uint64_t key; /* the backing's id */
	uint64_t samples;
	const struct mapping *code;
	uint64_t ip;
};

struct survey_sums {
	struct moment moments[MOMENTS];
	struct hash_table blind;
};

struct survey_scan {
	uint64_t first_ns, stride_ns, moment_ns;
	struct survey_sums *sums;
};

static void add_blind_code(struct hash_table *table, const struct blind_code *more)
{
	struct blind_code *sum = HASH_INSERT(table, struct blind_code, &more->key);

	*sum = (struct blind_code){ more->key, sum->samples + more->samples, more->code, more->ip };
}

static void survey_sample(void *context, void *private, size_t line UNUSED,
			  const struct mem_sample *sample)
{
	const struct survey_scan *scan = context;
	struct survey_sums *sums = private;
	uint64_t since_ns = sample->time_ns - scan->first_ns, position = since_ns / scan->stride_ns;

	if (sample->role != ROLE_MEASURED)
		return;
	if (!sample->addr && sample->code && sample->code->backing->kind == BACKING_FILE)
		add_blind_code(&sums->blind, &(struct blind_code){ sample->code->backing->id, 1,
								   sample->code, sample->ip });
	if (position >= MOMENTS || since_ns % scan->stride_ns >= scan->moment_ns)
		return;
	sums->moments[position].cpus |= UINT64_C(1) << sample_cpu_or_thread(sample) % 64;
	sums->moments[position].threads |= UINT64_C(1) << (uint32_t)sample->tid % 64;
	sums->moments[position].samples++;
}

static void collect(void *context, void *private)
{
	struct survey_sums *sums = ((struct survey_scan *)context)->sums, *part = private;

	for (size_t i = 0; i < MOMENTS; i++) {
		sums->moments[i].cpus |= part->moments[i].cpus;
		sums->moments[i].threads |= part->moments[i].threads;
		sums->moments[i].samples += part->moments[i].samples;
	}
	HASH_FOR_EACH(code, &part->blind, struct blind_code)
		add_blind_code(&sums->blind, code);
	hash_table_fini(&part->blind);
}

static double parallel_share(const struct moment *moments)
{
	uint64_t all = 0, parallel = 0;

	for (const struct moment *moment = moments; moment < moments + MOMENTS; moment++) {
		all += moment->samples;
		if (__builtin_popcountll(moment->cpus) > 1 &&
		    __builtin_popcountll(moment->threads) > 1)
			parallel += moment->samples;
	}
	return (double)parallel / MAX(all, 1);
}

static void find_undecodable(struct timer_survey *survey, const struct hash_table *blind,
			     const struct contention *contention)
{
	double all = counts_get(&contention->totals.counts, COUNTER_SAMPLES);
	const struct blind_code *worst = NULL;

	HASH_FOR_EACH(binary, blind, struct blind_code) {
		/* A binary with next to no samples is not worth opening. */
		if (binary->samples < all / 100)
			continue;
		struct machine_code code =
			symbols_code(contention->symbols, binary->code, binary->ip);

		if (code.set || !code.size)
			continue;
		survey->undecodable_share += binary->samples / all;
		if (!worst || binary->samples > worst->samples ||
		    (binary->samples == worst->samples && binary->key < worst->key))
			worst = binary;
	}
	if (worst)
		survey->undecodable_module = symbols_module(contention->symbols, worst->code);
}

struct timer_survey timer_survey_take(struct contention *contention)
{
	const struct recording_totals *totals = &contention->totals;
	SCOPED_FREE struct survey_sums *sums = xcalloc(1, sizeof(*sums));
	uint64_t moment_ns = PERIODS_IN_A_MOMENT * MIN(totals->period_ns, UINT64_MAX / 4) + 1;
	struct survey_scan scan = {
		totals->first_ns,
		MAX((totals->last_ns - totals->first_ns) / MOMENTS + 1, moment_ns), moment_ns, sums
	};

	contention_scan(contention, &(struct line_scan){ "Looking for parallel work", sizeof(*sums),
							 survey_sample, collect, &scan,
							 .other_lines_too = true });
	struct timer_survey survey = { parallel_share(sums->moments) };

	find_undecodable(&survey, &sums->blind, contention);
	hash_table_fini(&sums->blind);
	return survey;
}
