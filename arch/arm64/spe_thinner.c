// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe_thinner.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

#include "util/base/clock.h"

enum {
	/* Longer than the time between two drains of a CPU, so that the rate is steady. */
	AVERAGING_SECONDS = 2,
	/* How an alignment packet is read depends on its position, modulo at most this. */
	LARGEST_ALIGNMENT = 16,
};

static uint64_t update_stride(struct spe_thinner *thinner, size_t size, uint64_t now_ns)
{
	double seconds = (double)(now_ns - thinner->updated_ns) / NS_PER_SECOND;

	thinner->recent_bytes = thinner->recent_bytes * exp(-seconds / AVERAGING_SECONDS) + size;
	thinner->updated_ns = now_ns;
	return ceil(thinner->recent_bytes / AVERAGING_SECONDS / SPE_BYTES_PER_SECOND);
}

/* The size of the record that starts @bytes, or 0 if it is damaged. Nothing past @size is read. */
static size_t measure_record(struct spe_stream *stream, const uint8_t *bytes, size_t size,
			     uint64_t position)
{
	for (size_t i = 0; size >= SPE_PATTERN_SIZE && i < SPE_KNOWN_LAYOUTS; i++)
		if (spe_layout_matches(&stream->layouts[i], bytes, size))
			return stream->layouts[i].size;
	struct spe_layout *layout = &stream->layouts[stream->learnt++ % SPE_KNOWN_LAYOUTS];

	return spe_layout_learn(layout, bytes, size, position) == SPE_OK ? layout->size : 0;
}

/* The driver pads the end of its buffer, so no record continues from one part into the other. */
static void thin_part(struct spe_thinner *thinner, const struct aux_piece *piece, size_t part,
		      uint64_t stride)
{
	const uint8_t *bytes = piece->bytes[part];
	size_t size = piece->sizes[part], part_start = part ? piece->sizes[0] : 0;

	for (size_t at = 0; at < size;) {
		if (!bytes[at]) {
			at++;
			continue;
		}
		size_t record = measure_record(&thinner->stream, bytes + at, size - at,
					       piece->stream_offset + part_start + at);
		/* After damage the rest is kept whole, for the decoder to find its way in. */
		size_t taken = record ? record : size - at;

		if (!record || ++thinner->since_kept >= stride) {
			assert(thinner->kept.size <= part_start + at);
			buffer_add_zeros(&thinner->kept, (part_start + at - thinner->kept.size) %
								 LARGEST_ALIGNMENT);
			buffer_add(&thinner->kept, bytes + at, taken);
			thinner->since_kept = 0;
		}
		at += taken;
	}
}

void spe_thinner_apply(struct spe_thinner *thinner, struct aux_piece *piece, uint64_t now_ns)
{
	uint64_t stride = update_stride(thinner, piece->sizes[0] + piece->sizes[1], now_ns);

	if (stride <= 1)
		return;
	thinner->greatest_stride = MAX(thinner->greatest_stride, stride);
	thinner->kept.size = 0;
	thin_part(thinner, piece, 0, stride);
	thin_part(thinner, piece, 1, stride);
	piece->bytes[0] = thinner->kept.bytes;
	piece->sizes[0] = thinner->kept.size;
	piece->sizes[1] = 0;
}

void spe_thinner_fini(struct spe_thinner *thinner)
{
	buffer_fini(&thinner->kept);
}

static void filter_trace(void *self, struct aux_piece *piece)
{
	spe_thinner_apply(self, piece, run_now_ns());
}

static bool warn_if_thinned(void *self, struct run *run UNUSED, struct notes *notes,
			    struct error *err UNUSED)
{
	const struct spe_thinner *thinner = self;

	if (thinner->greatest_stride)
		notes_warn(notes,
			   "To stay near 2 GB a minute, as few as one SPE record in %" PRIu64
			   " was kept, so the busiest phases have less than their share of the "
			   "samples; -c sets a fixed period.",
			   thinner->greatest_stride);
	return true;
}

static void free_thinner(void *self)
{
	spe_thinner_fini(self);
	free(self);
}

void spe_thinner_plan(struct plan *plan)
{
	struct spe_thinner *thinner = xcalloc(1, sizeof(*thinner));

	plan->trace_filter = (struct trace_filter){ thinner, filter_trace };
	plan_add_hook(plan, (struct run_hook){ .self = thinner,
					       .finish = warn_if_thinned,
					       .free = free_thinner });
}
