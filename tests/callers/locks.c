// SPDX-License-Identifier: GPL-2.0-only
/* Nearly all the time goes to one mutex, inside the C library, on behalf of two functions. */
#include <pthread.h>
#include <time.h>

#define CALLED __attribute__((noinline))

static _Alignas(128) pthread_mutex_t shared = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(128) volatile long balance;

static CALLED void deposit(void)
{
	pthread_mutex_lock(&shared); // own: deposit
	pthread_mutex_unlock(&shared); // own: deposit
	balance++;
}

/* With -O2 it ends in a jump, so the unlocking has no frame of it on the stack. */
static CALLED void withdraw(void)
{
	pthread_mutex_lock(&shared); // own: withdraw
	balance--;
	pthread_mutex_unlock(&shared); // own: withdraw
}

/* Its frame is larger than the stack copy of a default recording. */
static CALLED void serve(void)
{
	volatile char buffer[2048];

	for (int i = 0; i < 10000; i++) {
		deposit();
		withdraw();
	}
	buffer[0] = 0;
	(void)buffer[0];
}

static void *run(void *unused)
{
	while (clock() < CLOCKS_PER_SEC / 4)
		serve();
	return unused;
}

int main(void)
{
	pthread_t thread;

	return pthread_create(&thread, NULL, run, NULL) || pthread_join(thread, NULL);
}
