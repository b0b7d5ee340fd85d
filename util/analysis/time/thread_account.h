// SPDX-License-Identifier: GPL-2.0-only
/*
 * Splits each recorded thread's life into running, waiting for locks, other waiting, and waiting
 * for a CPU. The lock report and the summary both start from it.
 */
#pragma once

#include "util/analysis/naming/naming.h"
#include "util/analysis/time/futex_kind.h"

/* With less work than this, starting up is most of a run, and nothing is judged. */
#define LEAST_WORKING_SECONDS 0.1

struct accounted_wait {
	struct futex_kind kind;
	double seconds;
};

struct thread_account {
	struct recording *recording;
	struct symbols *symbols;
	struct naming *naming;
	struct report_origin origin;
	struct arena arena; /* also for the views made from it */

	bool has_times; /* the rest is empty without, and a warning says why */
	bool sees_locks; /* unless the system or the program's runtime hides them */
	struct thread_times times;
	struct accounted_wait *waits; /* parallel to times.waits */
	struct time_split *threads; /* parallel to times.threads */
	struct time_split all;
	struct cpu_usage usage;
};

/* Both must outlive the account. */
void thread_account_init(struct thread_account *account, struct recording *recording,
			 struct symbols *symbols);

/* Of a wait's thread, or of its holder, which must have one. */
struct mapped_stack thread_account_waiter_stack(const struct thread_account *account,
						const struct futex_wait *wait);
struct mapped_stack thread_account_holder_stack(const struct thread_account *account,
						const struct futex_wait *wait);

/* "worker-N" for worker-1 and worker-12; main threads form pools of their own. */
const char *thread_pool_name(const struct time_split *thread, struct arena *arena);

void time_split_add(struct time_split *sum, const struct time_split *part);

void thread_account_fini(struct thread_account *account);
