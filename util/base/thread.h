// SPDX-License-Identifier: GPL-2.0-only
/* Threads that are to work beside their creator. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Starts a joinable thread with a small stack, on another CPU if it may use one. */
bool thread_start_beside(pthread_t *thread, void *(*run)(void *), void *argument);
