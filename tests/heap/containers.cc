// SPDX-License-Identifier: GPL-2.0-only
/* As blocks.c, for C++. Each container is made often enough for its caller to be judged. */
#include <memory>
#include <new>
#include <vector>

#include "tests/heap/expect.h"

struct alignas(128) wide {
	long value;
};

extern "C" int allocate_all()
{
	for (int i = 0; i < 100; i++) {
		std::vector<long> noise(3);

		asm volatile("" : : "r"(noise.data()) : "memory");
		usleep(300);
	}
	EXPECT("new", 8, new long);
	EXPECT("new[]", 24, new long[3]);
	EXPECT("new[]", 16, new (std::nothrow) long[2]);
	EXPECT("new", 128, new wide);
	EXPECT("new", 40, std::vector<long>(5).data());
	EXPECT("new", 8, std::make_unique<long>().get());
	try {
		EXPECT("none", 0, new char[1UL << 60]);
	} catch (const std::bad_alloc &) {
		return 0;
	}
	return 1;
}

int main()
{
	return allocate_all();
}
