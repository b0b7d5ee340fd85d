// SPDX-License-Identifier: GPL-2.0-only
/*
 * One walk over a recording's records: counts them, keeps the side-band, and cuts the samples and
 * AUX data into pieces that any thread can read. Read-only once built.
 */
#pragma once

#include "util/base/workers.h"
#include "util/perfdata/read/perfdata.h"

/* The payload of one AUXTRACE record. */
struct aux_chunk {
	struct span payload; /* in perfdata.records */
	uint64_t stream_offset, reference;
	int32_t stream, tid, cpu;
};

struct index {
	uint64_t record_counts[RECORD_TYPE_LIMIT];
	ARRAY(struct span) sample_runs; /* whole records, some of them samples; in file order */
	ARRAY(struct aux_chunk) aux_chunks; /* in file order */
	struct buffer side_band; /* copies of the other records, in file order, for record_next() */
	uint64_t end; /* where the last whole record ends */
};

/* Stops with a warning at a record that is damaged or cut short. */
bool index_build(struct index *index, const struct perfdata *file, const struct workers *workers,
		 struct notes *notes, struct error *err);

void index_fini(struct index *index);
