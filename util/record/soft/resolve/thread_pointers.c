// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/resolve/thread_pointers.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "util/record/soft/resolve/live_memory.h"

enum {
	CONTROL_BLOCK_WORDS = 128, /* glibc 2.36 has its robust list 92 words in */
	MAX_TRIES = 8, /* a new thread has yet to register that list */
};

struct thread_pointer {
	uint64_t key;
	uint64_t value;
	unsigned tries;
};

/*
 * The kernel knows where the thread's robust list is, and that lies in its control block. The
 * block's start is told by its first and third words, which both point to it.
 */
static uint64_t search_control_block(int32_t tid)
{
	uint64_t words[CONTROL_BLOCK_WORDS];
	void *list = NULL;
	size_t list_size;

	if (syscall(SYS_get_robust_list, tid, &list, &list_size) || (uintptr_t)list < sizeof(words))
		return 0;
	uint64_t first = (uintptr_t)list - sizeof(words);

	if (live_memory_read(tid, first, words, sizeof(words)) != sizeof(words))
		return 0;
	for (size_t i = COUNT_OF(words) - 2; i--;)
		if (words[i] == first + 8 * i && words[i + 2] == words[i])
			return words[i];
	return 0;
}

uint64_t thread_pointers_get(struct thread_pointers *pointers, int32_t tid)
{
	uint64_t key = (uint32_t)tid;
	struct thread_pointer *entry = HASH_INSERT(&pointers->table, struct thread_pointer, &key);

	if (!entry->value && entry->tries < MAX_TRIES) {
		entry->tries++;
		entry->value = search_control_block(tid);
	}
	return entry->value;
}

void thread_pointers_forget(struct thread_pointers *pointers, int32_t tid)
{
	uint64_t key = (uint32_t)tid;
	struct thread_pointer *entry = HASH_FIND(&pointers->table, struct thread_pointer, &key);

	if (entry)
		*entry = (struct thread_pointer){ .key = key };
}

void thread_pointers_fini(struct thread_pointers *pointers)
{
	hash_table_fini(&pointers->table);
}
