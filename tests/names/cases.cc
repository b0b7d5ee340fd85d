// SPDX-License-Identifier: GPL-2.0-only
// One access of each kind that C++ adds.
#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "cases.h"

#define BUMP(place, kind, name)            \
	do {                               \
		EXPECT(place, kind, name); \
		REPEAT((place)++);         \
	} while (0)

namespace app
{
struct Base {
	virtual ~Base() = default;
	std::atomic<long> references;
};

template <typename T> struct Counter : Base {
	std::atomic<T> value;
	T plain;
	static Counter instance;

	CASE void bump(const char *name)
	{
		BUMP(value, "heap", name);
	}
};

template <typename T> Counter<T> Counter<T>::instance;

struct Slot {
	long first, second;
};

std::array<Counter<int>, 4> counters;
} // namespace app

static volatile int two = 2;

static CASE void globals()
{
	BUMP(app::counters[two].value, "global", "app::counters[2].value");
	BUMP(app::counters[1].references, "global", "app::counters[1].references");
	TOUCH(app::Counter<char>::instance.plain, "global", "app::Counter<char>::instance.plain");
}

static CASE void through_base(app::Base &base, const char *name)
{
	BUMP(base.references, "heap", name);
}

int main()
{
	std::vector<app::Slot> slots(6);
	std::vector<std::atomic<int>> numbers(40);
	auto *single = new app::Counter<int>();
	auto owned = std::make_unique<app::Counter<bool>>();
	auto shared = std::make_shared<app::Slot>();
	auto *counted = new app::Counter<int>[3]();

	globals();
	TOUCH(slots[two].second, "heap", "app::Slot[2].second");
	BUMP(numbers[20 + two], "heap", "std::atomic<int>[22]");
	single->bump("app::Counter<int>.value");
	through_base(*owned, "app::Counter<bool>.references");
	TOUCH(shared->second, "heap", "app::Slot.second");
	BUMP(counted[two].value, "heap", "app::Counter<int>[2].value");
	delete[] counted;
	delete single;
}
