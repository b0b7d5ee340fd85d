// SPDX-License-Identifier: GPL-2.0-only
/*
 * Merges the parts of a recording by time; ties keep the file's order. A part is opened only when
 * the merge reaches its earliest sample, so about one is open for each CPU. Of parts with the times
 * {1, 4}, {2, 3} and {9}, the third is opened after both others have ended.
 */
#pragma once

#include "util/base/relay.h"
#include "util/sample/locator.h"
#include "util/sample/part_reader.h"

struct part_start {
	uint64_t time_ns; /* of its earliest sample */
	uint64_t offset; /* in the file */
	size_t part;
};

struct merged_batch {
	ARRAY(struct mem_sample) samples; /* located; the gaps of a trace are among them */
	size_t parts_opened; /* since the start */

	/* What the samples may point into. */
	ARRAY(struct open_part *) ended;
	ARRAY(struct arena) contexts;
};

/* Set the first five members and zero the rest. It must not be moved. */
struct merge {
	/* Each part gets a reader like this one, whose counts become those of all ended parts. */
	struct part_reader *model;
	struct locator *locator;
	bool follows_flow;
	struct part_start *starts; /* one for each part, in any order; freed by fini */
	size_t part_count;

	size_t opened;
	uint64_t skipped;
	ARRAY(struct heap_entry) heap;
	ARRAY(struct open_part *) spare;
	ARRAY(struct open_part *) behind; /* those to decode ahead next */
	struct merged_batch batches[2], *filling;
	struct relay filler; /* while it is busy, only the batch that was returned may be used */
};

/* *@batch lasts until the next call, and is NULL at the end. Meanwhile a thread merges the next. */
bool merge_next(struct merge *merge, struct merged_batch **batch, struct error *err);

void merge_fini(struct merge *merge);
