// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/locator.h"

#include <linux/perf_event.h>

static void look_up_thread(struct recent_thread *thread, const struct timeline *timeline,
			   const struct mem_sample *sample)
{
	const struct task *task = timeline_task(timeline, sample->tid, sample->time_ns);
	bool itself = task && (sample->pid < 0 || task->pid == sample->pid);

	/* A thread whose own records are missing still lives in its process. */
	if (!itself)
		task = timeline_task(timeline, sample->pid, sample->time_ns);
	uint32_t owner = task ? task->owner : OWNER_UNKNOWN;

	if (!thread->known || thread->owner != owner)
		*thread = (struct recent_thread){ .known = true, .owner = owner };
	thread->sample_pid = sample->pid;
	thread->tid = sample->tid;
	thread->pid = itself ? task->pid : sample->pid;
	thread->comm = itself ? task->comm : NULL;
	thread->from_ns = itself ? task->from_ns : sample->time_ns;
	thread->duration_ns =
		itself ? task->until_ns - task->from_ns - (task->until_ns != TIME_UNKNOWN) : 0;
}

static const struct mapping *look_up_mapping(struct recent_mappings *recent,
					     const struct timeline *timeline, uint32_t owner,
					     uint64_t addr, uint64_t time_ns)
{
	struct mapping_extent found = timeline_mapping_extent(timeline, owner, addr, time_ns);

	/* An answer from one half of the address space says nothing about the other. */
	if (is_kernel_address(addr))
		found.first_addr = MAX(found.first_addr, KERNEL_HALF);
	else
		found.last_addr = MIN(found.last_addr, KERNEL_HALF - 1);
	recent->ways[recent->next_way++ % LOCATOR_WAYS] = (struct recent_mapping){
		found.first_addr, found.last_addr - found.first_addr + 1,
		found.first_ns,	  found.last_ns - found.first_ns,
		found.mapping,
	};
	return found.mapping;
}

static inline const struct mapping *find_mapping(struct recent_mappings *recent,
						 const struct timeline *timeline, uint32_t owner,
						 uint64_t addr, uint64_t time_ns)
{
	for (const struct recent_mapping *way = recent->ways; way < recent->ways + LOCATOR_WAYS;
	     way++)
		if (LIKELY(addr - way->first_addr < way->size &&
			   time_ns - way->first_ns <= way->duration_ns))
			return way->mapping;
	return look_up_mapping(recent, timeline, is_kernel_address(addr) ? OWNER_KERNEL : owner,
			       addr, time_ns);
}

/* A 32-bit kernel's code is not in the upper half, and a guest's addresses are not the host's. */
static void correct_for_mode(const struct timeline *timeline, struct mem_sample *sample, int mode)
{
	if (mode == PERF_RECORD_MISC_KERNEL && !is_kernel_address(sample->ip))
		sample->code =
			timeline_mapping(timeline, OWNER_KERNEL, sample->ip, sample->time_ns);
	if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER) {
		sample->code = sample->data = NULL;
		sample->owner = OWNER_UNKNOWN;
	}
}

void locator_apply(struct locator *locator, struct mem_sample *samples, size_t count)
{
	const struct timeline *timeline = locator->timeline;

	for (struct mem_sample *sample = samples; sample < samples + count; sample++) {
		struct recent_thread *thread =
			&locator->threads[(uint32_t)sample->tid % LOCATOR_THREADS];
		uint64_t time_ns = sample->time_ns;
		int mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;

		if (UNLIKELY(thread->tid != sample->tid || thread->sample_pid != sample->pid ||
			     time_ns - thread->from_ns > thread->duration_ns || !thread->known))
			look_up_thread(thread, timeline, sample);
		sample->pid = thread->pid;
		sample->owner = thread->owner;
		sample->comm = thread->comm;
		sample->code =
			find_mapping(&thread->code, timeline, thread->owner, sample->ip, time_ns);
		sample->data = sample->addr ? find_mapping(&thread->data, timeline, thread->owner,
							   sample->addr, time_ns) :
					      NULL;
		if (UNLIKELY(mode != PERF_RECORD_MISC_USER))
			correct_for_mode(timeline, sample, mode);
	}
}
