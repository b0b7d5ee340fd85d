// SPDX-License-Identifier: GPL-2.0-only
/* The lists of --sort and --fields. Zeroed is empty. */
#pragma once

#include "util/analysis/mem/key.h"
#include "util/analysis/mem/measure.h"

/* Exactly one of the two. */
struct mem_field {
	const struct mem_key *key;
	const struct mem_measure *measure;
};

struct mem_fields {
	ARRAY(struct mem_field) list;
};

/* Which kind wins a name that both have, such as "snoop". */
enum field_preference {
	PREFER_KEYS, /* for --sort */
	PREFER_MEASURES, /* for --fields */
};

/*
 * Appends the fields that are not yet listed. As in perf, commas or spaces separate the names, case
 * does not matter, and a prefix means the first name that has it.
 */
bool mem_fields_parse(struct mem_fields *fields, const char *text, enum field_preference preference,
		      struct error *err);

void mem_fields_add(struct mem_fields *fields, struct mem_field field);

static inline const char *mem_field_name(struct mem_field field)
{
	return field.key ? field.key->name : field.measure->name;
}

void mem_fields_fini(struct mem_fields *fields);
