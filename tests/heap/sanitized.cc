// SPDX-License-Identifier: GPL-2.0-only
/* Allocates in two threads. With an argument it also leaks a block. */
#include <cstdio>
#include <thread>
#include <vector>

[[gnu::noinline]] static void leak_here()
{
	long *volatile block = new long[5];

	block[0] = 1;
	block = nullptr;
}

int main(int argc, char **)
{
	std::thread([argc] {
		printf("%zu\n", std::vector<int>(7).size());
		if (argc > 1)
			leak_here();
	}).join();
}
