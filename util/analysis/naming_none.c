// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/naming.h"

/* Until data can be named, nothing has a name. */
__attribute__((weak)) struct naming *naming_new(struct symbols *symbols UNUSED,
						struct recording *recording UNUSED)
{
	return NULL;
}

__attribute__((weak)) void naming_free(struct naming *naming UNUSED)
{
}

__attribute__((weak)) void naming_describe(struct naming *naming UNUSED,
					   const struct line_use *use UNUSED,
					   struct line_detail *detail UNUSED,
					   struct arena *arena UNUSED)
{
}

__attribute__((weak)) uint32_t naming_member_size(struct naming *naming UNUSED,
						  const struct access_site *site UNUSED)
{
	return 0;
}
