// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a recording cost and what it missed: EXTENSION_OVERHEAD.
 *
 * Version 1: a u64 for each counter of struct overhead, in order; u32 method; u32 count; then for
 * each CPU with an AUX area: u32 cpu, u32 zero, and u64 bytes, truncations and collisions.
 */
#pragma once

#include "util/perfdata/extensions/extension.h"

enum {
	OVERHEAD_VERSION = 1
};

enum cost_method {
	COST_UNKNOWN,
	COST_ESTIMATED, /* interrupts, times the cost of one as calibrated on that machine */
	COST_MEASURED, /* from the nmi:nmi_handler tracepoint */
};

struct aux_usage {
	int32_t cpu;
	uint64_t bytes, truncations, collisions;
};

struct overhead {
	uint64_t elapsed_ns; /* for which sampling was on */
	uint64_t watched_ns; /* the CPU time of what was sampled */
	uint64_t recorder_ns; /* memprof's own CPU time */
	uint64_t kernel_ns; /* spent taking samples */
	uint64_t samples; /* taken by the kernel; those inside AUX data are not counted */
	uint64_t filtered; /* of those, dropped as not asked for */
	uint64_t lost; /* records that found a ring full, or that the hardware dropped */
	uint64_t throttles; /* times that the kernel paused sampling */
	enum cost_method method; /* of @kernel_ns */
	ARRAY(struct aux_usage) aux;
};

void overhead_encode(const struct overhead *overhead, struct buffer *body);

/* False if the file has no such section; also, with a warning, if it is damaged. */
bool overhead_read(struct overhead *overhead, const struct perfdata *file, struct notes *notes);

/* The sums over all CPUs. */
struct aux_usage overhead_aux_total(const struct overhead *overhead);

/* @kernel_ns over @watched_ns; NAN if either is unknown. */
double overhead_kernel_share(const struct overhead *overhead);

/* Adds remarks on the cost, and warnings that name the option to change where much was lost. */
void overhead_describe(const struct overhead *overhead, struct notes *notes);

/* Reads and describes, for a report. False if the recording has no usable account. */
bool overhead_add_notes(const struct perfdata *file, struct notes *notes);

void overhead_fini(struct overhead *overhead);
