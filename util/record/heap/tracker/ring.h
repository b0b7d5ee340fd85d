// SPDX-License-Identifier: GPL-2.0-only
/* The writing end of the channel's rings. */
#pragma once

#include "util/record/heap/channel.h"

/*
 * Publishes @event with the time and its return addresses. Waits while there is no room; if the
 * recorder is gone or makes none for some seconds, closes the channel. Keeps errno.
 */
void ring_write(struct channel *channel, int32_t pid, const struct heap_event *event,
		const uint64_t *returns);
