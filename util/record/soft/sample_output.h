// SPDX-License-Identifier: GPL-2.0-only
/* Writes an access as an ordinary sample. */
#pragma once

#include "util/record/soft/resolve/resolver.h"
#include "util/record/soft/settings.h"

enum {
	UNWOUND_FRAMES_MAX = 256,
};

/* Set the first three members and zero the rest. */
struct sample_output {
	const struct sampler_settings *settings;
	struct resolver *resolver;
	bool unwinds_chains; /* call chains come from the stack copy, not from the kernel */
	struct buffer raw, chain;
	/* A tick gives several samples, and is unwound once. */
	struct {
		int32_t tid;
		uint64_t time_ns, ip;
		size_t count;
		uint64_t returns[UNWOUND_FRAMES_MAX];
	} unwound;
};

/*
 * @origin gives the thread, the time and the callers. A measured sample is written even if
 * @access is NULL or of a type that is not wanted, without an address, so that shares stay true.
 */
void sample_output_add(struct sample_output *output, struct run *run, enum sample_role role,
		       const struct sample_record *origin, const struct access *access);

void sample_output_fini(struct sample_output *output);
