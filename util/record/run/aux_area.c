// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/aux_area.h"

#include <sys/mman.h>
#include <unistd.h>

/* A writable mapping tells the kernel to wait for the tail instead of overwriting. */
bool aux_area_map(struct aux_area *area, const struct kernel_event *owner, size_t data_bytes,
		  size_t size)
{
	struct perf_event_mmap_page *control = kernel_event_control_page(owner);

	control->aux_offset = sysconf(_SC_PAGESIZE) + data_bytes;
	control->aux_size = size;
	void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, kernel_event_fd(owner),
			   control->aux_offset);

	if (bytes == MAP_FAILED)
		return false;
	*area = (struct aux_area){ control, bytes, size };
	return true;
}

size_t aux_area_peek(const struct aux_area *area, struct aux_piece *piece)
{
	uint64_t head = __atomic_load_n(&area->control->aux_head, __ATOMIC_ACQUIRE);
	uint64_t tail = area->control->aux_tail;
	size_t waiting = MIN(head - tail, area->size), start = tail & (area->size - 1);

	piece->stream_offset = tail;
	piece->bytes[0] = area->bytes + start;
	piece->sizes[0] = MIN(waiting, area->size - start);
	piece->bytes[1] = area->bytes;
	piece->sizes[1] = waiting - piece->sizes[0];
	return waiting;
}

uint64_t aux_area_ticks(const struct aux_area *area, uint64_t time_ns)
{
	const struct perf_event_mmap_page *page = area->control;
	__extension__ unsigned __int128 elapsed_ns = time_ns - page->time_zero;
	uint32_t mult = page->time_mult;

	return page->cap_user_time_zero && mult ? (elapsed_ns << page->time_shift) / mult : 0;
}

void aux_area_release(struct aux_area *area, const struct aux_piece *piece)
{
	__atomic_store_n(&area->control->aux_tail,
			 piece->stream_offset + piece->sizes[0] + piece->sizes[1],
			 __ATOMIC_RELEASE);
}

void aux_area_fini(struct aux_area *area)
{
	if (area->bytes)
		munmap(area->bytes, area->size);
	*area = (struct aux_area){ 0 };
}
