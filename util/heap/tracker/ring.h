// SPDX-License-Identifier: GPL-2.0-only
/* The writing end of the channel's rings. */
#pragma once

#include "util/heap/channel.h"

/*
 * Stamps @event and publishes it with its return addresses. Waits while there is no room; if the
 * recorder makes none for some seconds, closes the channel. Keeps errno.
 */
void ring_write(struct channel *channel, int32_t pid, struct heap_event *event,
		const uint64_t *returns);
