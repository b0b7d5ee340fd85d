// SPDX-License-Identifier: GPL-2.0-only
/* Prints what operator new did, as a program or as a plug-in. OWN_NEW gives it its own. */
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>

static int news, deletes, handled;

#ifdef OWN_NEW
void *operator new(size_t size)
{
	void *block;

	for (news++; !(block = malloc(size)); std::get_new_handler()())
		if (!std::get_new_handler())
			throw std::bad_alloc();
	return block;
}

void operator delete(void *block) noexcept
{
	deletes++;
	free(block);
}
#endif

static void handle_once()
{
	handled++;
	std::set_new_handler(nullptr);
}

extern "C" void start()
{
	volatile size_t huge = size_t(1) << 60;
	int *volatile number = new int;
	bool thrown = false;

	delete number;
	std::string(100, 'x').append(200, 'y'); /* calls from inside the C++ library */
	std::set_new_handler(handle_once);
	try {
		number = new int[huge];
	} catch (const std::bad_alloc &) {
		thrown = true;
	}
	std::set_new_handler(handle_once);
	number = new (std::nothrow) int[huge];
	printf("thrown %d null %d handled %d news %d deletes %d\n", thrown, !number, handled, news,
	       deletes);
}

int main()
{
	start();
}
