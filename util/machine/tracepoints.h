// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tracepoints of a recording, and the fields in their samples' raw data. The only user of
 * libtraceevent. One thread, but tracepoint_field_read() is thread-safe.
 */
#pragma once

#include "util/perfdata/read/perfdata.h"

struct tracepoints;
struct tracepoint;

/* Never NULL. Missing and damaged formats become warnings; @notes must outlive the result. */
struct tracepoints *tracepoints_new(const struct perfdata *file, struct notes *notes);
/* For a recorder: the same from what tracefs_describe() made, which it copies. */
struct tracepoints *tracepoints_new_live(const struct buffer *body, struct notes *notes);
void tracepoints_free(struct tracepoints *tracepoints);

/* NULL if @event is no tracepoint, or its format is unknown. It lives as long as @tracepoints. */
const struct tracepoint *tracepoints_find(struct tracepoints *tracepoints,
					  const struct event *event);

/* "sched:sched_switch" */
const char *tracepoint_name(const struct tracepoint *tracepoint);

struct tracepoint_field {
	uint32_t offset, size;
	bool is_signed;
};

/* Finds a number of 1, 2, 4 or 8 bytes; "common_pid" and the like too. */
bool tracepoint_field_find(const struct tracepoint *tracepoint, const char *name,
			   struct tracepoint_field *field);

/* @raw is sample_record.raw. False if it is too short. A signed value is extended. */
bool tracepoint_field_read(const struct tracepoint_field *field, struct cursor raw,
			   uint64_t *value);

/* Names the kernel function at *@addr and moves *@addr to its start; or returns NULL. */
typedef const char *tracepoint_resolver(void *context, uint64_t *addr);

/* Without one, the addresses of functions are printed as numbers. */
void tracepoints_set_resolver(struct tracepoints *tracepoints, tracepoint_resolver *resolve,
			      void *context);

/* Appends a sample's fields as `perf script` prints them. The text is raw: escape it. */
void tracepoint_print(const struct tracepoint *tracepoint, struct cursor raw, struct buffer *out);
