// SPDX-License-Identifier: GPL-2.0-only
/* The parts of a recording that describe it, appended to a buffer. For the writer alone. */
#pragma once

#include "util/base/buffer.h"
#include "util/perfdata/events.h"
#include "util/perfdata/features.h"

enum {
	FILE_HEADER_BYTES = 104
};

struct file_layout {
	struct span attrs, data;
	struct span early_features; /* see writer.h */
	uint64_t feature_bits[FEATURE_LIMIT / 64];
};

void write_file_header(struct buffer *out, const struct file_layout *layout);

/* The ids, then the attrs, whose place it returns. @out holds the file from its first byte. */
struct span write_file_attrs(struct buffer *out, const struct events *events);

/* The table and the bodies, to follow the data. Any feature but FEATURE_EVENT_DESC may be NULL. */
void write_file_features(struct buffer *out, struct file_layout *layout,
			 struct buffer *const features[FEATURE_LIMIT]);

/* The magic and the attrs. */
bool write_pipe_header(struct buffer *out, const struct events *events, struct error *err);

/* A feature as records. */
void write_pipe_feature(struct buffer *out, enum feature feature, const struct buffer *body);

/* The body of FEATURE_EVENT_DESC. */
void write_event_descriptions(struct buffer *out, const struct events *events);
