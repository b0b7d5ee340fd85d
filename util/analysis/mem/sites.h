// SPDX-License-Identifier: GPL-2.0-only
/*
 * A site is an event and one label for each key of a layout that has labels. A recording has
 * millions of samples but only thousands of sites, so the words are found once and rows are
 * counted under the site's number. One thread at a time.
 */
#pragma once

#include "util/analysis/mem/layout.h"
#include "util/analysis/mem/scope.h"

#define SITE_NONE UINT32_MAX

struct mem_sites {
	struct mem_names *names;
	const struct mem_layout *layout;
	const struct mem_scope *scope;
	struct hash_table labels; /* of struct known_label */
	struct hash_table sites; /* words: the event, then the position of each label */

	/* After mem_sites_rank(). */
	uint32_t *rank_of_site, *site_of_rank;
	uint32_t *ranked; /* the same words by rank, which is the order in which rows need them */
};

struct known_label {
	struct {
		uint64_t type, value, identity;
	} key;
	struct mem_label label;
	uint32_t rank; /* after mem_sites_rank() */
};

/* The number of the sample's site, which is added if it is new; SITE_NONE if out of scope. */
uint32_t mem_sites_add(struct mem_sites *sites, const struct mem_sample *sample);

/* Numbers come in the order in which workers meet the sites; ranks depend on the labels alone. */
void mem_sites_rank(struct mem_sites *sites);

static inline const uint32_t *mem_sites_words(const struct mem_sites *sites, uint32_t rank)
{
	return sites->ranked + rank * (1 + sites->layout->labelled.count);
}

static inline size_t mem_sites_event(const struct mem_sites *sites, uint32_t rank)
{
	return mem_sites_words(sites, rank)[0];
}

static inline const struct known_label *mem_sites_label(const struct mem_sites *sites,
							uint32_t rank, size_t slot)
{
	return HASH_ENTRIES(&sites->labels, struct known_label) +
	       mem_sites_words(sites, rank)[1 + slot];
}

void mem_sites_fini(struct mem_sites *sites);
