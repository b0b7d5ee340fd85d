// SPDX-License-Identifier: GPL-2.0-only
// Data whose names are hard to find in C++. main() prints where the virtual bases really lie.
#include <atomic>
#include <cstdio>
#include <vector>

#include "languages.h"

#define BUMP(name, ...) extern "C" __attribute__((noinline)) void name(__VA_ARGS__)
#define ADD(place) __atomic_fetch_add(&(place), 1, __ATOMIC_SEQ_CST)
#define SHOW(object, member) \
	std::printf(#object " " #member " %td\n", (char *)&object.member - (char *)&object)

app::Queue queue;

BUMP(by_declared_class, app::Queue *queue)
{
	ADD(queue->tail);
}

struct Interface {
	virtual void run()
	{
	}
};
struct Other {
	virtual void stop()
	{
	}
};
struct Plain {
	long wide;
	char narrow;
};
struct Padded : Other {
	long big;
	char small;
};
struct Tiny {
	char last;
};
struct Left : virtual Plain {
	int left;
};
struct Right : virtual Plain {
	int right;
};
struct Diamond : Left, Right {
	char own;
} diamond;
struct Interfaces : virtual Interface, virtual Other, virtual Plain {
	short own;
} interfaces;
struct InPadding : virtual Padded, virtual Tiny {
	char own;
} in_padding;
struct InDoubt : virtual Plain, virtual Tiny {
	alignas(64) char own;
} in_doubt;

BUMP(by_base, Left *left)
{
	ADD(left->left);
}

BUMP(by_virtual_base, Diamond *whole)
{
	ADD(whole->narrow);
}

BUMP(by_reference, long &counter)
{
	ADD(counter);
}

struct Totals {
	long sent, received;
};

template <typename Body> void run_lambda(Body *body)
{
	(*body)();
}

// As a thread would, through a pointer that the compiler cannot follow.
template <typename Body> void start(Body body)
{
	void (*volatile run)(Body *) = run_lambda<Body>;

	run(&body);
}

void capture(long &given)
{
	Totals totals = {};
	std::atomic<long> ticks{ 0 };

	start([&totals] { ADD(totals.received); });
	start([&] { ticks++; });
	start([&given] { ADD(given); });
}

struct Server {
	std::vector<long> counts;
	std::vector<Totals> totals;
	long *sum, *sums;
} server;

BUMP(by_vector, Server *server, int index)
{
	ADD(server->counts[index]);
}

BUMP(by_pointer_member, Server *server)
{
	ADD(*server->sum);
}

BUMP(by_indexed_member, Server *server, int index)
{
	ADD(server->sums[index]);
}

static __attribute__((noinline)) void rest()
{
	asm volatile("" ::: "memory");
}

BUMP(across_a_call, Server *server, int index)
{
	for (int i = 0; i < 1000; i++) {
		rest();
		ADD(server->totals[index].received);
	}
}

int main()
{
	SHOW(diamond, wide), SHOW(diamond, narrow), SHOW(diamond, right), SHOW(diamond, own);
	SHOW(interfaces, wide), SHOW(interfaces, own);
	SHOW(in_padding, big), SHOW(in_padding, small), SHOW(in_padding, last);
	SHOW(in_doubt, wide), SHOW(in_doubt, last);
}
