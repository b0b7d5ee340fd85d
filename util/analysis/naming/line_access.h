// SPDX-License-Identifier: GPL-2.0-only
/* The weight and the place of one access of a line. */
#pragma once

#include "util/analysis/naming/naming.h"

static inline double access_weight(const struct line_access *access)
{
	return 1.0 + access->loads + access->stores + access->sightings;
}

/* Never NULL, even where nothing was named. */
static inline const struct access_place *access_place(const struct line_detail *detail,
						      size_t access)
{
	static const struct access_place nowhere;

	return detail->data.places ? &detail->data.places[access] : &nowhere;
}
