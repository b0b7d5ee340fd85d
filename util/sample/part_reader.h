// SPDX-License-Identifier: GPL-2.0-only
/* Decodes one part of a recording: a run of SAMPLE records or of AUX data. One thread. */
#pragma once

#include "util/sample/recording.h"
#include "util/sample/sample_parser.h"

/* Small enough for a batch to stay in the first-level cache from decoding to counting. */
enum {
	SAMPLE_BATCH = 128
};

struct part_reader {
	const struct recording *recording;
	struct sample_parser *parser; /* the caller's; readers on one thread may share it */
	struct aux_counts aux_counts; /* summed over all parts read */
	bool wants_callers, surveys; /* for the decoder */
	bool is_aux;
	struct arena contexts; /* of decoded samples; the caller empties it when they are used */
	struct buffer bytes;
	struct cursor records;
	struct aux_reader aux;
	void *aux_state;
};

/* Parts are numbered from 0: first the runs of samples, then those of AUX data. */
size_t recording_part_count(const struct recording *recording);
uint64_t recording_part_offset(const struct recording *recording, size_t part);

/* A zeroed reader with its recording and parser set may be started any number of times. */
bool part_reader_start(struct part_reader *reader, size_t part, struct error *err);

/*
 * Fills up to SAMPLE_BATCH samples; *@count is 0 at the end. Their records last until the next
 * start.
 */
bool part_reader_next(struct part_reader *reader, struct mem_sample *samples, size_t *count,
		      struct error *err);

/* Lets the decoder finish with the part. A start does that too. */
void part_reader_end(struct part_reader *reader);

void part_reader_fini(struct part_reader *reader);
