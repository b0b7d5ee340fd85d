// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/totals.h"

#include "util/analysis/contention/access_scan.h"

struct totals_scan {
	struct totals *totals;
	uint32_t line_size;
};

/* Samples are counted under their data source, and only later in its class and flags. */
struct counter_state {
	struct kind_cache kinds;
	uint64_t pending[KIND_CACHE_SLOTS];
	struct totals part;
};

static void settle_slot(struct counter_state *state, size_t slot)
{
	access_count(&state->part.counts, state->kinds.slots[slot].kind, state->pending[slot]);
	state->pending[slot] = 0;
}

static inline struct access_kind count_sample(struct counter_state *state,
					      const struct mem_sample *sample)
{
	uint64_t key = kind_key_of(sample);
	size_t slot = hash_top_bits(key, KIND_CACHE_SLOTS);

	if (UNLIKELY(state->kinds.slots[slot].key != key)) {
		settle_slot(state, slot);
		kind_cache_get(&state->kinds, sample);
	}
	state->pending[slot]++;
	return state->kinds.slots[slot].kind;
}

static void count_batch(void *context, void *private, const struct mem_sample *samples,
			size_t count)
{
	const struct totals_scan *scan = context;
	struct counter_state *state = private;
	struct totals *part = &state->part;
	/*
	 * Stored inverted and plus one, so that a zeroed state and TIME_UNKNOWN both lose to any
	 * time.
	 */
	uint64_t earliest = part->first_ns, latest = part->last_ns;
	uint32_t weights = 0, presumed = 0;

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		if (UNLIKELY(sample->role != ROLE_MEASURED)) {
			part->sightings++;
			continue;
		}
		struct access_kind kind = count_sample(state, sample);

		earliest = MAX(earliest, ~sample->time_ns);
		latest = MAX(latest, sample->time_ns + 1);
		weights |= sample->weight;
		presumed += !!(sample->misc & SAMPLE_MISC_PRESUMED);
		if (UNLIKELY(!sample->data || !sample->code))
			part->counts.unmapped += kind.reads || kind.writes;
		if (kind.snooped)
			line_set_add(&part->snooped,
				     (struct line_key[]){ line_key_of(sample, scan->line_size) });
	}
	part->first_ns = earliest;
	part->last_ns = latest;
	part->presumed += presumed;
	part->has_latency |= weights != 0;
}

static void collect(void *context, void *private)
{
	struct totals *totals = ((struct totals_scan *)context)->totals;
	struct counter_state *state = private;
	struct totals *part = &state->part;

	for (size_t slot = 0; slot < KIND_CACHE_SLOTS; slot++)
		settle_slot(state, slot);
	counts_add(&totals->counts, &part->counts);
	totals->sightings += part->sightings;
	totals->presumed += part->presumed;
	totals->has_latency |= part->has_latency;
	totals->first_ns = MIN(totals->first_ns, ~part->first_ns);
	if (part->last_ns)
		totals->last_ns = MAX(totals->last_ns, part->last_ns - 1);
	HASH_FOR_EACH(entry, &part->snooped.lines, struct line_set_entry)
		line_set_add(&totals->snooped, &entry->key);
	totals_fini(part);
}

bool totals_take(struct totals *totals, struct recording *recording, uint32_t line_size,
		 struct error *err)
{
	struct totals_scan context = { totals, line_size };
	struct access_scan scan = { .stage = "Counting",
				    .state_size = sizeof(struct counter_state),
				    .consume = count_batch,
				    .collect = collect,
				    .context = &context };

	*totals = (struct totals){ .first_ns = TIME_UNKNOWN };
	return access_scan_run(recording, &scan, err);
}

void totals_fini(struct totals *totals)
{
	line_set_fini(&totals->snooped);
}
