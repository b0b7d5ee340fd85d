// SPDX-License-Identifier: GPL-2.0-only
/* Takes the place of pt_query.c on hosts without libipt. With no library, no query is ever made. */
#include "arch/x86/pt_query.h"

#include <stdlib.h>

struct pt_library *pt_library_open(const struct pt_rates *rates UNUSED, const char *cpuid UNUSED,
				   struct error *err)
{
	error_set(err, "it needs libipt, which only memprof for x86 has; decode it there with "
		       "'memprof inject'");
	return NULL;
}

void pt_library_close(struct pt_library *library UNUSED)
{
}

enum pt_answer pt_query_start(struct pt_query *query UNUSED, uint8_t *bytes UNUSED,
			      size_t size UNUSED, struct pt_flow_event *event UNUSED)
{
	abort();
}

enum pt_answer pt_query_event(struct pt_query *query UNUSED, struct pt_flow_event *event UNUSED)
{
	abort();
}

enum pt_answer pt_query_taken(struct pt_query *query UNUSED, bool *taken UNUSED)
{
	abort();
}

enum pt_answer pt_query_target(struct pt_query *query UNUSED, uint64_t *target UNUSED)
{
	abort();
}

uint64_t pt_query_tsc(const struct pt_query *query UNUSED)
{
	abort();
}

size_t pt_query_offset(const struct pt_query *query UNUSED)
{
	abort();
}

void pt_query_fini(struct pt_query *query UNUSED)
{
}
