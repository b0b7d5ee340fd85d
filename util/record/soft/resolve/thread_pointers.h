// SPDX-License-Identifier: GPL-2.0-only
/* The base of FS on x86-64, which thread-local data is relative to and which no sample carries. */
#pragma once

#include "util/base/hash.h"

/* Zeroed is empty. */
struct thread_pointers {
	struct hash_table table;
};

/* 0 if it cannot be found. The first call for a thread must come while it lives. */
uint64_t thread_pointers_get(struct thread_pointers *pointers, int32_t tid);

/* @tid now names another thread, or runs another program. */
void thread_pointers_forget(struct thread_pointers *pointers, int32_t tid);

void thread_pointers_fini(struct thread_pointers *pointers);
