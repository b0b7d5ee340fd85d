// SPDX-License-Identifier: GPL-2.0-only
#include "languages.h"

// A class of the same name in another scope, which must not be taken for it.
struct Queue {
	long wrong[3];
} decoy;

app::Queue::Queue() = default;

void app::Queue::reset()
{
	head = tail = 0;
}
