// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/suggest.h"

#include <limits.h>
#include <string.h>

enum {
	MAX_WORD = 40
};

/* Insertions, deletions, replacements and swaps of neighbours. */
static unsigned edit_distance(const char *a, const char *b)
{
	unsigned cost[MAX_WORD + 1][MAX_WORD + 1] = { { 0 } };
	size_t a_length = strlen(a), b_length = strlen(b);

	if (a_length > MAX_WORD || b_length > MAX_WORD)
		return UINT_MAX;
	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			unsigned best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;

			best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[a_length][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
	size_t length = strlen(suggestion->typed);
	unsigned tolerated = length < 5 ? 1 : 2 + length / 12;
	unsigned distance = edit_distance(suggestion->typed, candidate);

	if (length >= 3 && !strncmp(suggestion->typed, candidate, length))
		distance = MIN(distance, tolerated);
	if (distance <= tolerated && (!suggestion->best || distance < suggestion->distance)) {
		suggestion->best = candidate;
		suggestion->distance = distance;
	}
}

bool suggestion_remedy(const struct suggestion *suggestion, const char *prefix, struct error *err)
{
	if (suggestion->best)
		error_remedy(err, "did you mean '%s%s'?", prefix, suggestion->best);
	return false;
}
