// SPDX-License-Identifier: GPL-2.0-only
/* Puts contended lines, lock waits, page faults and waits for a CPU on one scale. */
#pragma once

#include "util/analysis/time/thread_account.h"

/* @findings is NULL without memory samples. @view lives as long as @account. */
bool summary_build(struct summary_view *view, struct thread_account *account,
		   const struct findings *findings, struct error *err);
