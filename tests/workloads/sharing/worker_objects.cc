// SPDX-License-Identifier: GPL-2.0-only
// Small objects in a std::vector, one for each thread, used through a virtual call.
#include <atomic>
#include <vector>

#include "workload.h"

struct Task {
	virtual ~Task() = default;
	virtual void step() = 0;
};

struct PAD Worker : Task {
	std::atomic<int> done{ 0 };

	void step() override
	{
		done++;
	}
};

static std::vector<Worker> workers(MAX_THREADS);

static void setup()
{
	announce(workers.data(), workers.size() * sizeof(Worker));
}

static void work(int id)
{
	Task *volatile task = &workers[id];

	REPEAT(i)
		task->step();
}
