// SPDX-License-Identifier: GPL-2.0-only
/* What a kind of AUX trace provides to become samples. arch/ has the implementations. */
#pragma once

#include "util/machine/machine.h"
#include "util/sample/aux_reader.h"
#include "util/sample/itrace.h"
#include "util/sample/mem_sample.h"
#include "util/sample/trace_gap.h"

struct symbol_options;

/* What a decoder is opened with. @index, @info and @notes last only for that call. */
struct aux_setup {
	const struct machine *machine;
	const struct index *index;
	struct cursor info; /* the private words of AUXTRACE_INFO */
	struct itrace *itrace;
	const char
		*flow_itrace; /* if not NULL, to parse into @itrace if there is only control flow */
	uint64_t midr; /* from --midr, or 0 */
	const struct symbol_options *binaries; /* where the traced code is; may be NULL */
	struct events *events; /* the file's; the decoder appends those that it synthesizes */
	enum sample_source *source; /* to set if the trace gives memory samples */
	uint64_t
		*repeating_events; /* set bit n if synthesized event n repeats another's accesses */
	bool *whole_streams; /* to set if decoding carries state across any cut */
	bool *has_callers; /* to set if memory samples get call chains where the reader asks */
	struct notes *notes;
};

/* What decoding met. Summed over all runs. */
struct aux_counts {
	uint64_t records; /* decoded, whether or not they gave a sample */
	uint64_t damaged; /* places where bytes were dropped */
	uint64_t gaps; /* in the control flow */
	struct first_gap {
		uint64_t time_ns, run_offset; /* which order gaps */
		uint64_t ip;
		const struct mapping *mapping; /* or NULL */
		int32_t tid;
		enum trace_gap_cause cause;
	} first_gap;
};

static inline void aux_counts_add(struct aux_counts *sum, const struct aux_counts *part)
{
	const struct first_gap *old = &sum->first_gap, *new = &part->first_gap;

	if (part->gaps && (!sum->gaps || new->time_ns < old->time_ns ||
			   (new->time_ns == old->time_ns &&new->run_offset < old->run_offset)))
		sum->first_gap = *new;
	sum->records += part->records;
	sum->damaged += part->damaged;
	sum->gaps += part->gaps;
}

/* A batch has room for at least this many samples. */
enum {
	AUX_BATCH_MIN = 64
};

enum aux_scan_flag {
	AUX_FOLLOWS_FLOW = 1 << 0, /* it is slow, and its samples may be gaps or have a context */
	AUX_NEEDS_SURVEY = 1 << 1,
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
	/* Frees what a state holds. May be NULL. */
	void (*release)(void *state);

	/*
	 * Fills up to @room samples, in the stream's order, and returns how many: 0 only at the end
	 * of the run. It sets every field above mem_sample.owner, and @record to NULL or to a
	 * trace_context in reader->contexts.
	 */
	size_t (*decode)(const void *trace, void *state, struct aux_reader *reader,
			 struct mem_sample *samples, size_t room, struct aux_counts *counts);

	/*
	 * Both may be NULL. Before each scan, says how the trace will be decoded. If that has
	 * AUX_NEEDS_SURVEY, every run is first decoded with reader->surveys, and gives no samples.
	 */
	unsigned (*plan_scan)(const void *trace, bool wants_callers);
	void (*end_survey)(void *trace);

	/* Adds notes after the first whole scan, and after any that followed the flow. May be NULL.
	 */
	void (*conclude)(const void *trace, const struct aux_counts *counts, struct notes *notes);
};
