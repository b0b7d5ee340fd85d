// SPDX-License-Identifier: GPL-2.0-only
/* The data ring and the AUX area, as kernel/events/ring_buffer.c keeps them. */
#include <errno.h>

#include "tests/fake_kernel/kernel.h"
#include "util/base/scoped.h"
#include "util/perfdata/write/encode.h"

static void *refuse(int errnum)
{
	errno = errnum;
	return NULL;
}

static bool is_power_of_two(size_t size)
{
	return size && !(size & (size - 1));
}

static void *lock_memory(size_t size)
{
	uint64_t limit = step_number(kernel.settings, "lockable");

	if (limit && kernel.locked_bytes + size > limit)
		return refuse(EPERM);
	kernel.locked_bytes += size;
	return xcalloc(1, size);
}

static void *map_data(struct fake_event *event, size_t size, size_t page_size)
{
	if (event->ring || !is_power_of_two(size - page_size) ||
	    (event->cpu < 0 && event->attr.inherit))
		return refuse(EINVAL);
	struct perf_event_mmap_page *page = lock_memory(size);

	if (!page)
		return NULL;
	*page = (struct perf_event_mmap_page){ .cap_user_time_zero = !event->attr.use_clockid,
					       .time_shift = CLOCK_SHIFT,
					       .time_mult = CLOCK_NS_PER_TICK << CLOCK_SHIFT,
					       .time_zero = CLOCK_ZERO_NS,
					       .data_offset = page_size,
					       .data_size = size - page_size };
	event->ring = xmalloc(sizeof(*event->ring));
	*event->ring = (struct fake_ring){ page, (uint8_t *)page + page_size,
					   .data_size = size - page_size };
	event->owns_ring = true;
	return page;
}

static void *map_aux(struct fake_event *event, size_t size, uint64_t offset, size_t page_size)
{
	struct fake_ring *ring = event->ring;

	if (!ring || offset != ring->page->aux_offset || size != ring->page->aux_size ||
	    offset < page_size + ring->data_size || !is_power_of_two(size))
		return refuse(EINVAL);
	if (event->driver != DRIVER_SPE && event->driver != DRIVER_PT)
		return refuse(EOPNOTSUPP);
	if (size < 2 * page_size)
		return refuse(ENOMEM);
	ring->aux = lock_memory(size);
	ring->aux_size = size;
	return ring->aux;
}

void *ring_map(struct fake_event *event, size_t size, uint64_t offset)
{
	size_t page_size = sysconf(_SC_PAGESIZE);

	return offset ? map_aux(event, size, offset, page_size) : map_data(event, size, page_size);
}

static void release_ring(struct fake_ring *ring)
{
	ARRAY_FOR_EACH(event, &kernel.events)
		if ((*event)->ring == ring)
			(*event)->ring = NULL;
	kernel.locked_bytes -= ring->page->data_offset + ring->data_size;
	free(ring->page);
	free(ring);
}

bool ring_unmap(void *address)
{
	ARRAY_FOR_EACH(event, &kernel.events) {
		struct fake_ring *ring = (*event)->owns_ring ? (*event)->ring : NULL;

		if (ring && address == ring->aux) {
			kernel.locked_bytes -= ring->aux_size;
			free(ring->aux);
			ring->aux = NULL;
			return true;
		}
		if (ring && address == ring->page) {
			release_ring(ring);
			return true;
		}
	}
	return false;
}

bool ring_any_woke(void)
{
	ARRAY_FOR_EACH(event, &kernel.events)
		if ((*event)->ring && (*event)->ring->woken)
			return true;
	return false;
}

static bool append(struct fake_ring *ring, const struct buffer *bytes)
{
	uint64_t head = ring->page->data_head;
	uint64_t tail = __atomic_load_n(&ring->page->data_tail, __ATOMIC_ACQUIRE);

	if (head - tail + bytes->size >= ring->data_size)
		return false;
	for (size_t i = 0; i < bytes->size; i++)
		ring->data[head++ & (ring->data_size - 1)] = bytes->bytes[i];
	__atomic_store_n(&ring->page->data_head, head, __ATOMIC_RELEASE);
	if (head - ring->woken_at > ring->data_size / 2) {
		ring->woken_at = head;
		ring->woken = true;
	}
	return true;
}

/* Losses are reported together with the next record for which there is room. */
void ring_put(struct fake_event *event, const struct buffer *record)
{
	struct fake_ring *ring = event->ring;
	SCOPED(buffer) bytes = { 0 };

	if (!ring)
		return;
	if (ring->lost) {
		struct record_trailer who =
			event_trailer(event, kernel.target_pid, kernel.target_pid);
		size_t begin = encode_begin(&bytes, PERF_RECORD_LOST, 0);

		buffer_add_u64(&bytes, event->id);
		buffer_add_u64(&bytes, ring->lost);
		encode_end(&bytes, begin, &event->attr, &who);
	}
	buffer_add(&bytes, record->bytes, record->size);
	bool fits = append(ring, &bytes);

	ring->lost = fits ? 0 : ring->lost + 1;
	event->lost += !fits;
}

void ring_publish_trace(struct fake_event *event)
{
	struct fake_ring *ring = event->ring;

	if (!ring || !ring->aux || (ring->aux_written == ring->page->aux_head && !ring->aux_flags))
		return;
	const uint64_t words[] = { ring->page->aux_head, ring->aux_written - ring->page->aux_head,
				   ring->aux_flags };

	__atomic_store_n(&ring->page->aux_head, ring->aux_written, __ATOMIC_RELEASE);
	event_put_words(event, PERF_RECORD_AUX, words, COUNT_OF(words));
	ring->aux_flags = 0;
}

static void interrupt(struct fake_event *event)
{
	ring_publish_trace(event);
	event->ring->woken = true;
}

/* False if the area is full. As the SPE driver does, it pads an end too short for a record. */
static bool append_trace(struct fake_ring *ring, const uint8_t *record, size_t size)
{
	uint64_t tail = __atomic_load_n(&ring->page->aux_tail, __ATOMIC_ACQUIRE);
	size_t at = ring->aux_written & (ring->aux_size - 1);
	size_t padding = ring->aux_size - at < size ? ring->aux_size - at : 0;

	if (ring->aux_written - tail + padding + size >= ring->aux_size)
		return false;
	memset(ring->aux + at, 0, padding);
	memcpy(ring->aux + (padding ? 0 : at), record, size);
	ring->aux_written += padding + size;
	return true;
}

void ring_put_trace(struct fake_event *event, const uint8_t *bytes, size_t size, size_t record_size)
{
	struct fake_ring *ring = event->ring;

	for (size_t at = 0; ring && ring->aux && event->enabled && at < size; at += record_size) {
		size_t watermark = event->attr.aux_watermark;

		if (!append_trace(ring, bytes + at, record_size)) {
			ring->aux_flags |= PERF_AUX_FLAG_TRUNCATED;
			event->enabled = false;
		}
		if (!event->enabled || ring->aux_written - ring->page->aux_head >=
					       (watermark ? watermark : ring->aux_size / 2))
			interrupt(event);
	}
}
