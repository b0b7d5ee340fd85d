// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/advice/access_log.h"

#include "util/analysis/contention/access_scan.h"
#include "util/base/scoped.h"
#include "util/base/sort.h"

enum {
	MAX_LOGGED = 1 << 18,
	/* Thinning keeps whole stretches, so accesses that were close in time stay together. */
	STRETCH_INSTANTS = 128,
	MAX_HALVINGS = 24,
};

/* Each halving keeps a part of what the last one kept, so the order of the samples cannot matter.
 */
static bool survives(uint64_t instant, unsigned halvings)
{
	return !(hash_mix(0, instant / STRETCH_INSTANTS) & ((UINT64_C(1) << halvings) - 1));
}

static void keep_survivors(struct timed_accesses *accesses, unsigned halvings)
{
	struct timed_access *items = accesses->list.items;
	size_t kept = 0;

	for (size_t i = 0; i < accesses->list.count; i++)
		if (survives(items[i].instant, halvings) &&
		    (!kept || memcmp(&items[kept - 1], &items[i], sizeof(*items)) != 0))
			items[kept++] = items[i];
	accesses->list.count = kept;
}

/* Returns how many halvings it took, at least @halvings. */
static unsigned thin(struct timed_accesses *accesses, size_t most, unsigned halvings)
{
	ARRAY_SORT_BY(&accesses->list, use);
	ARRAY_SORT_BY(&accesses->list, instant);
	ARRAY_SORT_BY(&accesses->list, byte.position);
	ARRAY_SORT_BY(&accesses->list, byte.space);
	keep_survivors(accesses, halvings);
	while (accesses->list.count > most && halvings < MAX_HALVINGS)
		keep_survivors(accesses, ++halvings);
	return halvings;
}

void timed_accesses_thin(struct timed_accesses *accesses, size_t most)
{
	thin(accesses, most, 0);
}

struct log_region {
	struct line_key key;
};

void access_log_expect(struct access_log *log, struct line_key line)
{
	size_t known = log->regions.count;

	for (int64_t step = -1; step <= 1; step++) {
		struct line_key key = { line.space, line.position + step * ACCESS_LOG_REACH };

		key = line_key_round(key, ACCESS_LOG_REACH);
		HASH_INSERT(&log->regions, struct log_region, &key);
	}
	log->is_stale |= log->regions.count > known;
}

struct log_pass {
	struct access_log *log;
	unsigned halvings;
};

struct log_worker {
	struct kind_cache kinds;
	struct timed_accesses accesses;
	size_t kept; /* by the last thinning */
	unsigned halvings;
};

static void log_batch(void *context, void *state, const struct mem_sample *samples, size_t count)
{
	const struct access_log *log = ((struct log_pass *)context)->log;
	struct log_worker *worker = state;

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		if (!sample->addr || !survives(access_instant(sample->time_ns), worker->halvings))
			continue;
		struct line_key byte = byte_key_of(sample);
		struct line_key region = line_key_round(byte, ACCESS_LOG_REACH);
		struct access_kind kind = kind_cache_get(&worker->kinds, sample);

		if ((kind.reads || kind.writes) &&
		    HASH_FIND(&log->regions, struct log_region, &region))
			ARRAY_PUSH(&worker->accesses.list,
				   timed_access_of(byte, sample->time_ns, sample->cpu, sample->tid,
						   sample->size, kind.writes));
	}
	if (worker->accesses.list.count > worker->kept + MAX(worker->kept, MAX_LOGGED)) {
		worker->halvings = thin(&worker->accesses, MAX_LOGGED, worker->halvings);
		worker->kept = worker->accesses.list.count;
	}
}

static void collect_worker(void *context, void *state)
{
	struct log_pass *pass = context;
	struct log_worker *worker = state;

	ARRAY_FOR_EACH(access, &worker->accesses.list)
		ARRAY_PUSH(&pass->log->accesses.list, *access);
	pass->halvings = MAX(pass->halvings, worker->halvings);
	ARRAY_FREE(&worker->accesses.list);
}

static void read_recording(struct access_log *log)
{
	struct log_pass pass = { log };
	struct access_scan scan = { .stage = "Planning the fix",
				    .state_size = sizeof(struct log_worker),
				    .consume = log_batch,
				    .collect = collect_worker,
				    .context = &pass };
	struct error err;

	log->is_stale = false;
	log->accesses.list.count = 0;
	if (!access_scan_run(log->recording, &scan, &err))
		notes_warn(log->recording->notes, "The advice is incomplete: %s.", err.text);
	thin(&log->accesses, MAX_LOGGED, pass.halvings);
}

void access_log_read(struct access_log *log, struct line_key from, uint64_t size,
		     struct timed_accesses *out)
{
	if (log->recording && log->is_stale)
		read_recording(log);
	const struct timed_access *items = log->accesses.list.items;
	size_t count = log->accesses.list.count, first = 0;

	for (size_t end = count; first < end;) {
		size_t middle = first + (end - first) / 2;

		if (line_key_compare(&items[middle].byte, &from) < 0)
			first = middle + 1;
		else
			end = middle;
	}
	for (size_t i = first; i < count && items[i].byte.space == from.space &&
			       items[i].byte.position - from.position < size;
	     i++)
		ARRAY_PUSH(&out->list, items[i]);
}

void access_log_fini(struct access_log *log)
{
	hash_table_fini(&log->regions);
	ARRAY_FREE(&log->accesses.list);
}
