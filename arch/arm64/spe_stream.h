// SPDX-License-Identifier: GPL-2.0-only
/* Finds the records in a run of SPE bytes, stepping over padding and damage. One thread. */
#pragma once

#include "arch/arm64/spe_layout.h"
#include "util/sample/aux_decoder.h"

enum {
	SPE_KNOWN_LAYOUTS = 8
};

/* Zeroed at the start of a run. */
struct spe_stream {
	struct spe_layout layouts[SPE_KNOWN_LAYOUTS];
	unsigned current; /* the layout of the last record */
	unsigned replaced; /* how many layouts have been learnt */
	bool started;
};

/* Does the work of spe_stream_next() where the layout changes. */
const struct spe_layout *spe_stream_search(struct spe_stream *stream, struct aux_reader *reader,
					   struct aux_counts *counts);

/* The layout of the record at reader->next, which the caller steps over; NULL at the end. */
static inline const struct spe_layout *
spe_stream_next(struct spe_stream *stream, struct aux_reader *reader, struct aux_counts *counts)
{
	const struct spe_layout *layout = &stream->layouts[stream->current];

	if (LIKELY(spe_layout_matches(layout, reader->next, reader->end - reader->next)))
		return layout;
	return spe_stream_search(stream, reader, counts);
}

/* Whether @tail ends a record and @head starts one. */
bool spe_stream_can_cut(struct cursor tail, struct cursor head);
