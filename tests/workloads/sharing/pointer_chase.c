// SPDX-License-Identifier: GPL-2.0-only
/* One thread follows links, overwriting its pointer; the other counts in the nodes. */
#include "workload.h"

enum {
	NODES = 4
};

static struct node {
	struct node *volatile next PAD;
	long visits PAD;
} ALONE ring[NODES];

static void setup(void)
{
	for (int i = 0; i < NODES; i++)
		ring[i].next = &ring[(i + 1) % NODES];
	DATA(ring);
}

static void work(int id)
{
	struct node *node = ring;

	if (id)
		REPEAT(i)
			__atomic_fetch_add(&ring[i % NODES].visits, 1, __ATOMIC_RELAXED);
	else
		REPEAT(i)
			node = node->next;
}
