// SPDX-License-Identifier: GPL-2.0-only
/* Each thread waits for a load that overwrites its own pointer, always on its own node. */
#include "workload.h"

static struct node {
	struct node *volatile next;
} ALONE nodes[MAX_THREADS];

static void setup(void)
{
	for (int i = 0; i < MAX_THREADS; i++)
		nodes[i].next = &nodes[i];
	DATA(nodes);
}

static void work(int id)
{
	struct node *node = &nodes[id];

	REPEAT(i)
		node = node->next;
}
