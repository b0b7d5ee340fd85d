// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/time/page_faults.h"

#include <math.h>

#include "util/base/clock.h"
#include "util/base/scoped.h"
#include "util/heap/allocation_site.h"
#include "util/sample/scan.h"

enum {
	REGION_SIZE = 2 << 20,
	MAX_STAND_INS = 1 << 16,
	/* Above this, glibc maps every block afresh whatever its thresholds say. */
	MALLOC_LARGEST_THRESHOLD = 32 << 20,
};

/* Of the CPU time. */
static const double worth_advice = 0.05, dominant = 0.5;

struct touched_region {
	struct {
		uint64_t owner, number;
	} key;
};

struct fault_tally {
	struct thread_account *account;
	struct site_tally sites, memory; /* the latter with the data as its symbol */
	struct hash_table regions;
	size_t samples;
	double total, in_files, in_huge_blocks;
	struct callchains chains;
};

static void fault_tally_fini(struct fault_tally *tally)
{
	site_tally_fini(&tally->sites);
	site_tally_fini(&tally->memory);
	hash_table_fini(&tally->regions);
	callchains_fini(&tally->chains);
}

/* Returns the size of the block or mapping, and describes it as a site. */
static uint64_t describe_memory(struct thread_account *account, const struct task *task,
				const struct mapping *data, const struct fault_sample *fault,
				struct code_site *site)
{
	struct allocation allocation;
	struct symbol symbol;

	if (ownership_find(naming_ownership(account->naming), task->owner, fault->address,
			   fault->time_ns, fault->time_ns, &allocation)) {
		SCOPED(arena) frames = { 0 };

		site->srcline = arena_strdup(
			&account->arena,
			allocation_site_find(&allocation, account->recording->machine.timeline,
					     account->symbols, &frames)
				.srcline);
		site->symbol = arena_printf(&account->arena, "allocated at %s", site->srcline);
		return allocation.size;
	}
	site->symbol = symbols_find(account->symbols, data, fault->address, &symbol) ?
			       symbol.name :
			       symbols_module(account->symbols, data);
	return data ? data->end - data->start : 0;
}

static void add_fault(struct fault_tally *tally, const struct fault_sample *fault,
		      const struct mapped_stack *stack)
{
	struct thread_account *account = tally->account;
	const struct timeline *timeline = account->recording->machine.timeline;
	const struct task *task = timeline_task(timeline, (int32_t)fault->tid, fault->time_ns);
	struct code_site site = mapped_stack_site(stack, account->symbols, &account->arena);
	struct code_site memory = { .share = (double)fault->faults };

	site.share = memory.share;
	tally->samples++;
	tally->total += site.share;
	site_tally_add(&tally->sites, site);
	if (!task || !fault->address)
		return;
	const struct mapping *data =
		timeline_mapping(timeline, task->owner, fault->address, fault->time_ns);
	struct touched_region region = { { task->owner, fault->address / REGION_SIZE } };

	if (describe_memory(account, task, data, fault, &memory) >= MALLOC_LARGEST_THRESHOLD)
		tally->in_huge_blocks += site.share;
	if (data && data->backing->kind == BACKING_FILE)
		tally->in_files += site.share;
	site_tally_add(&tally->memory, memory);
	HASH_INSERT(&tally->regions, struct touched_region, &region.key);
}

/* A thread that ptrace stops during a fault is found at the instruction that faulted. */
static bool add_stand_ins(void *context, unsigned worker UNUSED, const struct mem_sample *samples,
			  size_t count, struct error *err UNUSED)
{
	struct fault_tally *tally = context;

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		if (sample->role == ROLE_WATCHPOINT || !sample->addr ||
		    tally->samples >= MAX_STAND_INS)
			continue;
		struct mapped_stack stack = mapped_stack_of_sample(&tally->chains, sample);

		add_fault(tally,
			  &(struct fault_sample){ sample->tid, sample->time_ns, sample->addr,
						  .faults = 1 },
			  &stack);
	}
	return true;
}

static const char *advise(const struct fault_tally *tally, const struct page_faults *faults)
{
	const struct polled_run *run = &tally->account->times.run;
	double pages = (double)tally->regions.count * REGION_SIZE / (double)run->page_size;
	double in_user_code = faults->sites_estimated ? (double)faults->count : tally->total;

	if (faults->major > faults->count / 2)
		return "Most faults read from a disk, so the data does not fit in memory or was not yet cached: "
		       "read it ahead with madvise(MADV_WILLNEED), or give the program more memory.";
	if (in_user_code < (double)faults->count / 4)
		return run->samples_faults ?
			       "Most faults were in short-lived threads and processes, or in system calls that filled new memory: "
			       "reuse the threads, processes and buffers." :
			       "The faults could not be sampled, so their places are unknown. Buffers that are freed and "
			       "allocated again are the usual cause: reuse them.";
	if (tally->in_files > tally->total / 2)
		return "The faults map a file page by page: keep it mapped, and map it with MAP_POPULATE.";
	if (in_user_code < 2 * pages)
		return "The memory is touched for the first time. Huge pages take one fault for 512: "
		       "madvise(MADV_HUGEPAGE), or for malloc GLIBC_TUNABLES=glibc.malloc.hugetlb=1.";
	if (tally->in_huge_blocks > tally->total / 2)
		return "The same memory is given back and faulted in again: reuse the buffer. It is too large for malloc "
		       "to keep; failing reuse, GLIBC_TUNABLES=glibc.malloc.hugetlb=1 takes one fault for 512.";
	return "The same memory is given back and faulted in again: reuse the buffer, or let malloc keep it with "
	       "MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=268435456 MALLOC_TOP_PAD_=67108864.";
}

static void list_memory(struct page_faults *faults, const struct fault_tally *tally)
{
	struct arena *arena = &tally->account->arena;
	struct code_sites found = site_tally_shares(&tally->memory, tally->total, arena);
	struct faulted_memory *memory = ARENA_NEW(arena, struct faulted_memory, found.count);

	for (size_t i = 0; i < found.count; i++)
		memory[i] = (struct faulted_memory){ found.items[i].symbol, found.items[i].srcline,
						     found.items[i].share };
	faults->memory = memory;
	faults->memory_count = found.count;
}

bool page_faults_find(struct page_faults *faults, struct thread_account *account, struct error *err)
{
	const struct thread_times *times = &account->times;
	SCOPED(fault_tally) tally = { account };
	struct scan scan = { .stage = "Finding faults",
			     .consume = add_stand_ins,
			     .context = &tally,
			     .callers = true };
	double cpu = time_split_cpu(&account->all);

	*faults = (struct page_faults){ account->usage.faults, account->usage.major_faults };
	faults->kernel_seconds =
		fmin((double)faults->count * (double)times->run.fault_cost_ns / NS_PER_SECOND,
		     account->all.seconds[STATE_KERNEL]);
	faults->sites_estimated = times->run.by_ptrace && faults->kernel_seconds > dominant * cpu;
	ownership_load(naming_ownership(account->naming));
	ARRAY_FOR_EACH(fault, &times->faults) {
		struct mapped_stack stack = mapped_stack_of_poll(
			account->recording->machine.timeline, &times->stacks.items[fault->stack],
			(int32_t)fault->tid, fault->time_ns);

		add_fault(&tally, fault, &stack);
	}
	if (faults->sites_estimated && (!callchains_init(&tally.chains, account->recording, err) ||
					!scan_ordered(account->recording, &scan, err)))
		return false;
	if (tally.total > 0) {
		faults->sites = site_tally_shares(&tally.sites, tally.total, &account->arena);
		list_memory(faults, &tally);
	}
	if (faults->kernel_seconds > worth_advice * cpu &&
	    time_split_working(&account->all) >= LEAST_WORKING_SECONDS)
		faults->advice = advise(&tally, faults);
	return true;
}
