// SPDX-License-Identifier: GPL-2.0-only
/* Turns SAMPLE records into mem_samples. One thread. */
#pragma once

#include "util/perfdata/events.h"
#include "util/sample/address_sieve.h"
#include "util/sample/mem_sample.h"

enum {
	PARSER_ID_SLOTS = 512
};

struct sample_parser {
	const struct events *events;
	const struct address_sieve *sieve; /* if set, samples that it rules out may be dropped */
	bool presumes; /* gives samples their presumed addresses */
	bool has_raw_data; /* in the samples of any event */
	struct sample_layout *layouts; /* one for each event */
	size_t id_offset; /* of the id in a record, or 0 if all are of the first event */
	struct known_id {
		uint64_t id;
		const struct sample_layout *layout;
	} known_ids[PARSER_ID_SLOTS];
	uint64_t unusable; /* records that were too short, or of no known event */
};

void sample_parser_init(struct sample_parser *parser, const struct events *events);

/* Consumes records until @room samples are filled or @in has no more. Returns how many. */
size_t sample_parser_run(struct sample_parser *parser, struct cursor *in,
			 struct mem_sample *samples, size_t room);

/* The same for one record, without the fast path. */
bool sample_parser_general(const struct sample_parser *parser, const struct record *record,
			   struct mem_sample *sample);

void sample_parser_fini(struct sample_parser *parser);
