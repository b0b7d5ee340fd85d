// SPDX-License-Identifier: GPL-2.0-only
// The accesses are in the standard library's headers: inlined with -O2, and called with -O0.
#include <atomic>
#include <ctime>

struct Tally {
	alignas(128) std::atomic<long> hits{ 0 };

	void count()
	{
		hits.fetch_add(1), hits++; // own: Tally::count
	}
} shared;

int main()
{
	while (std::clock() < CLOCKS_PER_SEC / 4)
		for (int i = 0; i < 100000; i++)
			shared.count();
}
