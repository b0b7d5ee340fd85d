// SPDX-License-Identifier: GPL-2.0-only
/* The hardware and the samplers that memory samples come from. Thread-safe. */
#pragma once

#include <stdbool.h>

struct source_traits {
	const char *name; /* the word of the JSON output */
	const char *title; /* for people */
	bool measures_time; /* a timer takes the samples, so they stand for time, not for events */
	bool snoops_own_cache; /* so that a local HITM proves no second CPU */

	/* Any one of these marks an event as the source's. Each is a part of a name in the file. */
	const char *pmu, *cpuid, *arch[2];
};

/*
 * A row for each source: its constant and traits, the `struct recorder` that records it, and the
 * `struct aux_decoder` and `struct aux_dumper` of its trace. Injected recordings hold the rows'
 * numbers, so a new one goes at the end.
 */
/* clang-format off */
#define SAMPLE_SOURCES(SOURCE, RECORDER, TRACE)							\
	SOURCE(SOURCE_NONE, NULL, "an unknown source") /* no memory samples */			\
	SOURCE(SOURCE_SPE, "spe", "Arm SPE", .pmu = "arm_spe", .arch = { "aarch64", "arm64" })	\
		RECORDER(spe_recorder) TRACE(spe_decoder, spe_dumper)				\
	SOURCE(SOURCE_PEBS, "pebs", "Intel PEBS", .cpuid = "GenuineIntel")			\
		RECORDER(pebs_recorder)								\
	SOURCE(SOURCE_IBS, "ibs", "AMD IBS", .snoops_own_cache = true, .pmu = "ibs_op",		\
	       .cpuid = "AuthenticAMD") RECORDER(ibs_recorder)					\
	SOURCE(SOURCE_POWER, "power", "POWER", .arch = { "ppc" }) RECORDER(power_recorder)	\
	SOURCE(SOURCE_PT, "pt", "Intel PT")							\
		TRACE(pt_decoder, pt_dumper) TRACE(bts_decoder, bts_dumper)			\
	SOURCE(SOURCE_SOFT, "soft", "the software sampler", .measures_time = true)		\
	SOURCE(SOURCE_OTHER, "other", "an unknown source") /* an event that we do not know */

#define SKIP_COLUMN(...)
#define LIST_CONSTANT(constant, ...) constant,

enum sample_source {
	SAMPLE_SOURCES(LIST_CONSTANT, SKIP_COLUMN, SKIP_COLUMN) SOURCE_COUNT
};
/* clang-format on */

extern const struct source_traits source_traits[SOURCE_COUNT];
