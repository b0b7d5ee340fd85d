// SPDX-License-Identifier: GPL-2.0-only
// waits mutex|shared: query() waits for a lock of the standard library, while a pool idles.
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <shared_mutex>
#include <thread>

using namespace std::chrono_literals;

struct Database {
	long rows;
	std::mutex mutex;
	std::shared_mutex index;
} db;

static bool shared;

[[gnu::noinline]] void flush()
{
	if (shared) {
		std::unique_lock held(db.index);
		std::this_thread::sleep_for(50ms);
	} else {
		std::lock_guard held(db.mutex);
		std::this_thread::sleep_for(50ms);
	}
}

[[gnu::noinline]] void query()
{
	if (shared) {
		std::shared_lock held(db.index);
	} else {
		std::lock_guard held(db.mutex);
	}
}

static void repeat(void (*step)())
{
	for (;; std::this_thread::sleep_for(2ms))
		step();
}

static void idle()
{
	std::mutex mutex;
	std::condition_variable work_came;
	std::unique_lock held(mutex);

	work_came.wait(held);
}

int main(int, char **argv)
{
	shared = !strcmp(argv[1], "shared");
	for (auto step : { flush, query, idle })
		std::thread(repeat, step).detach();
	std::this_thread::sleep_for(1s);
	_Exit(0);
}
