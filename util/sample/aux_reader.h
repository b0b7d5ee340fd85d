// SPDX-License-Identifier: GPL-2.0-only
/* Reads one run of an AUX stream through a sliding window. One thread. */
#pragma once

#include "util/base/arena.h"
#include "util/perfdata/read/index.h"
#include "util/sample/address_sieve.h"

/* Consecutive chunks of one stream, which decode without the chunks before them. */
struct aux_run {
	const struct aux_chunk *chunks; /* without the padding between them, where that is known */
	size_t count;
	bool after_gap; /* earlier data is missing, so it may start inside a packet */
};

/* This many readable bytes follow @end, so that a decoder may load whole words. */
enum {
	AUX_READER_SLACK = 128
};

struct aux_reader {
	const uint8_t *next, *end; /* the window; a decoder advances @next */
	struct aux_run run;
	const struct address_sieve *sieve; /* if not NULL, a decoder may drop what it rules out */
	bool wants_callers, surveys;
	struct arena *contexts; /* lasts as long as the samples of one call do */
	/* The rest is the reader's own. */
	const struct input *input;
	uint8_t *window;
	size_t chunk;
	uint64_t chunk_done, bytes_read;
	bool failed;
	struct error err;
};

/* A reader may be started again on another run, keeping its memory. */
void aux_reader_start(struct aux_reader *reader, const struct input *input,
		      const struct aux_run *run);

/*
 * Makes the window hold at least @wanted bytes (4096 at most), or all that are left; bytes before
 * @next are dropped. Returns how many it holds. A read error ends the run, and the scan reports it.
 */
size_t aux_reader_fill(struct aux_reader *reader, size_t wanted);

/* The position of @next in its stream. */
uint64_t aux_reader_offset(const struct aux_reader *reader);

void aux_reader_fini(struct aux_reader *reader);
