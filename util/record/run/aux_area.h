// SPDX-License-Identifier: GPL-2.0-only
/* The second buffer of a ring, into which the hardware writes a trace. */
#pragma once

#include "util/perfdata/write/writer.h"
#include "util/record/kernel_event.h"

struct aux_area {
	struct perf_event_mmap_page *control;
	uint8_t *bytes; /* NULL if the ring has none */
	size_t size;
};

/* @owner has its data ring of @data_bytes. Sets errno on failure. */
bool aux_area_map(struct aux_area *area, const struct kernel_event *owner, size_t data_bytes,
		  size_t size);

/* Sets the offset and the bytes of @piece to what is waiting, and returns how much that is. */
size_t aux_area_peek(const struct aux_area *area, struct aux_piece *piece);

/* The trace's own clock at @time_ns; 0 if the kernel does not say how the two relate. */
uint64_t aux_area_ticks(const struct aux_area *area, uint64_t time_ns);

/* Gives the room of such a piece back to the hardware. */
void aux_area_release(struct aux_area *area, const struct aux_piece *piece);

void aux_area_fini(struct aux_area *area);
