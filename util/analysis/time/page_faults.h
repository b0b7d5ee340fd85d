// SPDX-License-Identifier: GPL-2.0-only
/* What page faults cost, the code and the memory that caused them, and what to do about it. */
#pragma once

#include "util/analysis/time/thread_account.h"

/* @faults lives as long as @account, which must have times. It may scan the recording. */
bool page_faults_find(struct page_faults *faults, struct thread_account *account,
		      struct error *err);
