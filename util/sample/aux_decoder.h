// SPDX-License-Identifier: GPL-2.0-only
/* What a kind of AUX trace provides to become samples. arch/ has the implementations. */
#pragma once

#include "util/machine/machine.h"
#include "util/sample/aux_reader.h"
#include "util/sample/itrace.h"
#include "util/sample/mem_sample.h"

struct symbol_options;

/* What a decoder is opened with. @index, @info and @notes last only for that call. */
struct aux_setup {
	const struct machine *machine;
	const struct index *index;
	struct cursor info; /* the private words of AUXTRACE_INFO */
	const struct itrace *itrace;
	uint64_t midr; /* from --midr, or 0 */
	const struct symbol_options *binaries; /* where the traced code is; may be NULL */
	struct events *events; /* the file's; the decoder appends those that it synthesizes */
	enum sample_source *source; /* to set if the trace gives memory samples */
	uint64_t
		*repeating_events; /* set bit n if synthesized event n repeats another's accesses */
	bool *whole_streams; /* to set if decoding carries state across any cut */
	struct notes *notes;
};

/* What decoding met. Summed over all runs. */
struct aux_counts {
	uint64_t records; /* decoded, whether or not they gave a sample */
	uint64_t damaged; /* places where bytes were dropped */
};

/* A batch has room for at least this many samples. */
enum {
	AUX_BATCH_MIN = 64
};

struct aux_decoder {
	uint32_t kind; /* of AUXTRACE_INFO */
	const char *name;
	uint32_t itrace_kinds; /* those that it can make */

	/*
	 * Returns the trace's description, which all threads share read-only, or NULL on failure.
	 */
	void *(*open)(const struct aux_setup *setup, struct error *err);
	void (*close)(void *trace);

	/*
	 * Whether decoding can start afresh at @head, given the @tail before it. Up to 64 bytes
	 * each.
	 */
	bool (*can_cut)(struct cursor tail, struct cursor head);

	/* Each run is decoded with this many bytes of state, zeroed at its start. */
	size_t state_size;

	/*
	 * Fills up to @room samples, in the stream's order, and returns how many: 0 only at the end
	 * of the run. It sets every field above mem_sample.owner, and @record to NULL.
	 */
	size_t (*decode)(const void *trace, void *state, struct aux_reader *reader,
			 struct mem_sample *samples, size_t room, struct aux_counts *counts);

	/* Adds notes after the first whole scan. May be NULL. */
	void (*conclude)(const void *trace, const struct aux_counts *counts, struct notes *notes);
};
