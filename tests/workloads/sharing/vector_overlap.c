// SPDX-License-Identifier: GPL-2.0-only
/* A vector store covers the word that the other thread uses: only its size shows it. */
#include "workload.h"

typedef long pair __attribute__((vector_size(16)));

static volatile union {
	pair both;
	long each[2];
} shared ALONE;

static void setup(void)
{
	DATA(shared);
}

static void work(int id)
{
	const pair step = { 1, 2 };

	if (id)
		REPEAT(i)
			shared.each[1]++;
	else
		REPEAT(i)
			shared.both += step;
}
