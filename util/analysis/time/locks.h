// SPDX-License-Identifier: GPL-2.0-only
/* The locks that threads slept on, with their names, their waiters and their holders. */
#pragma once

#include "util/analysis/time/thread_account.h"

/* @view lives as long as @account. It scans the recording if any holder was running. */
bool locks_find(struct lock_view *view, struct thread_account *account, struct error *err);
