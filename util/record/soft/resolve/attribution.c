// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/resolve/attribution.h"

enum {
	CHARGE_REACH = 4, /* instructions before the IP */
};

/*
 * Ranks an access as the cause of a tick; 0 if it cannot be. An interrupt waits for the slow
 * instruction, so it lands just after it, and the nearest access before the IP ranks highest. Only
 * a string instruction is interrupted midway. Accesses to the stack frame nearly always hit the
 * cache, so they rank below all others.
 */
static int likelihood(const struct access *access)
{
	if (access->distance > 0 || access->distance < -CHARGE_REACH)
		return 0;
	if (!access->distance && access->repeats)
		return 100;
	int nearness = access->distance ? CHARGE_REACH + 2 + access->distance : 1;

	return access->in_frame ? nearness : 50 + nearness;
}

const struct access *attribution_blame(const struct accesses *accesses)
{
	const struct access *charged = NULL;
	int highest = 0;

	for (const struct access *access = accesses->items;
	     access < accesses->items + accesses->count; access++) {
		if (likelihood(access) > highest) {
			highest = likelihood(access);
			charged = access;
		}
	}
	return charged;
}

const struct access *attribution_charge(const struct accesses *accesses)
{
	const struct access *blamed = attribution_blame(accesses);

	return blamed && blamed->addr ? blamed : NULL;
}

static bool tells_the_same(const struct access *one, const struct access *other)
{
	return one->addr == other->addr && one->size == other->size && one->writes == other->writes;
}

bool attribution_is_evidence(const struct accesses *accesses, const struct access *access,
			     const struct access *charged)
{
	if (!access->addr || access->in_frame || access == charged ||
	    (charged && !charged->presumed && tells_the_same(access, charged)))
		return false;
	for (const struct access *earlier = accesses->items; earlier < access; earlier++)
		if (tells_the_same(access, earlier))
			return false;
	return true;
}
