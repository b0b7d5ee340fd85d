// SPDX-License-Identifier: GPL-2.0-only
/* A recording that is ready to scan: opened, indexed and replayed. It must not be moved. */
#pragma once

#include "util/perfdata/sample_record.h"
#include "util/sample/aux_decoder.h"
#include "util/sample/aux_runs.h"
#include "util/sample/source.h"

struct recording_options {
	struct perfdata_options file;
	struct itrace itrace;
	const char
		*flow_itrace; /* if not NULL, replaces @itrace for a trace of only control flow */
	uint64_t midr; /* overrides the recording's Arm cores, unless 0 */
	const struct symbol_options *binaries; /* where the traced code is; NULL for the defaults */
	unsigned jobs; /* 0 for one on each CPU */
	const struct aux_decoder *const *decoders; /* ends with NULL */
};

/* Narrows every scan: moves the samples to keep to the front and returns how many. */
struct sample_filter {
	size_t (*apply)(void *context, unsigned worker, struct mem_sample *samples, size_t count);
	void *context;
};

struct recording {
	struct perfdata file;
	struct index index; /* its side-band is released once replayed */
	struct machine machine;
	struct events events; /* the file's, then those made from AUX data */
	enum sample_source source;
	struct itrace itrace;
	struct workers workers;
	struct sample_filter filter; /* none until the caller sets it */
	bool presumes; /* whether scans use presumed addresses; not until the caller says so */
	bool trace_has_callers; /* for its memory samples, in a scan that asks for them */
	struct notes *notes;

	/* For the scans. */
	const struct aux_decoder *decoder;
	void *trace;
	struct aux_runs aux_runs;
	size_t first_made_up_event;
	uint64_t repeating_events;
	bool scanned;
};

/* @notes must outlive the recording. Call fini on failure too. */
bool recording_open(struct recording *recording, const struct recording_options *options,
		    struct notes *notes, struct error *err);

/* Fails, with the reason and the remedy, if the recording cannot give memory samples. */
bool recording_require_memory(const struct recording *recording, struct error *err);

/*
 * The fields that a mem_sample leaves out: call chain, raw data, registers. A sample from AUX
 * data has at most a call chain and a branch stack; false if it has neither.
 */
bool recording_parse_sample(const struct recording *recording, const struct mem_sample *sample,
			    struct sample_record *fields);

/* Whether an event's samples are memory accesses that no other event repeats. */
bool recording_counts_event(const struct recording *recording, size_t event);

enum {
	INJECTED_VERSION = 1
};

/*
 * What the recording knows from its AUX trace, and would forget once `inject` has replaced that by
 * samples. Call it after the scan, which adds warnings. EXTENSION_INJECTED, version 1: u32 source,
 * u32 first synthesized event, u64 the synthesized events that repeat another, then the warnings of
 * decoding, each with a NUL.
 */
void recording_describe_trace(const struct recording *recording, struct buffer *body);

void recording_fini(struct recording *recording);
