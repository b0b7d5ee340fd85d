// SPDX-License-Identifier: GPL-2.0-only
/* Appends records and feature strings to a buffer, in the host's byte order. */
#pragma once

#include "util/base/buffer.h"
#include "util/perfdata/sample_record.h"

/* Starts a record, whose body the caller appends. Returns what encode_end() needs. */
size_t encode_begin(struct buffer *out, uint32_t type, uint16_t misc);
/*
 * Pads the record to 8 bytes, appends the trailer that @attr asks for (if not NULL), sets the size.
 */
void encode_end(struct buffer *out, size_t begin, const struct perf_event_attr *attr,
		const struct record_trailer *trailer);

/* A whole SAMPLE with the fields that @attr selects. */
void encode_sample(struct buffer *out, const struct perf_event_attr *attr, uint16_t misc,
		   const struct sample_record *sample);

/* A feature's string: its padded length, then the text. */
void encode_string(struct buffer *out, const char *text);
