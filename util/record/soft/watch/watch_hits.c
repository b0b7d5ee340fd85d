// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/watch/watch_hits.h"

void watch_hits_add(struct watch_hits *hits, struct watch_hit hit, const void *record)
{
	size_t at = hits->list.count;

	if (!at)
		hits->records.size = 0;
	hit.offset = hits->records.size;
	buffer_add(&hits->records, record, hit.size);
	ARRAY_PUSH(&hits->list, hit);
	for (; at && hits->list.items[at - 1].time_ns < hit.time_ns; at--)
		hits->list.items[at] = hits->list.items[at - 1];
	hits->list.items[at] = hit;
}

bool watch_hits_take(struct watch_hits *hits, uint64_t time_ns, struct watch_hit *hit)
{
	if (!hits->list.count || ARRAY_LAST(&hits->list)->time_ns > time_ns)
		return false;
	*hit = hits->list.items[--hits->list.count];
	return true;
}

static bool touches(const struct access *access, uint64_t slot, unsigned slot_bytes)
{
	return access->addr && access->addr < slot + slot_bytes &&
	       slot < access->addr + MAX(access->size, 1);
}

bool watch_hit_trace(const struct watch_hit *hit, const struct sample_record *sample,
		     struct resolver *resolver, struct access *out)
{
	bool after = resolver->set->watchpoints_trap_after;
	const struct access *untraced = NULL;
	unsigned candidates = 0;
	struct snapshot snapshot;
	struct accesses accesses;

	if (!snapshot_of(&snapshot, resolver->set, sample))
		return false;
	resolver_find(resolver, &snapshot, after ? ARRIVAL_IN_SEQUENCE : ARRIVAL_UNKNOWN,
		      &accesses);
	for (const struct access *access = accesses.items; access < accesses.items + accesses.count;
	     access++) {
		/* A string instruction traps midway, having moved on from the slot. */
		if (after && !access->distance && access->repeats)
			return false;
		if (access->distance != (after ? -1 : 0))
			continue;
		*out = *access;
		if (touches(access, sample->addr, hit->slot_bytes))
			return true;
		candidates++;
		untraced = access->addr || access->repeats || !access->size ? NULL : access;
	}
	if (candidates != 1 || !untraced)
		return false;
	if (out->size >= hit->slot_bytes) {
		out->addr = sample->addr;
		out->size = hit->slot_bytes;
	}
	return true;
}

uint64_t watch_probe_trace(const struct sample_record *sample, struct resolver *resolver)
{
	struct snapshot snapshot;
	struct accesses accesses;

	if (!snapshot_of(&snapshot, resolver->set, sample))
		return 0;
	resolver_find(resolver, &snapshot, ARRIVAL_UNKNOWN, &accesses);
	for (size_t i = 0; i < accesses.count; i++)
		if (!accesses.items[i].distance)
			return accesses.items[i].addr;
	return 0;
}

void watch_hits_fini(struct watch_hits *hits)
{
	ARRAY_FREE(&hits->list);
	buffer_fini(&hits->records);
}
