// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/extensions/thread_times.h"

#include "util/base/scoped.h"

enum {
	VERSION = 1
};

static void add_list(struct buffer *out, const void *items, size_t count, size_t item_size)
{
	buffer_add_u64(out, count);
	buffer_add_u64(out, item_size / sizeof(uint64_t));
	if (count)
		buffer_add(out, items, count * item_size);
}

#define ADD_LIST(out, list) add_list((out), (list)->items, (list)->count, sizeof(*(list)->items))

void thread_times_write(struct writer *writer, const struct thread_times *times)
{
	SCOPED(buffer) body = { 0 };

	add_list(&body, &times->run, 1, sizeof(times->run));
	ADD_LIST(&body, &times->threads);
	ADD_LIST(&body, &times->stacks);
	ADD_LIST(&body, &times->waits);
	ADD_LIST(&body, &times->holds);
	ADD_LIST(&body, &times->faults);
	writer_set_extension(writer, EXTENSION_THREAD_TIMES, VERSION, &body);
}

/* Returns the items, to free. A list that does not fit is empty, and leaves @in overrun. */
static void *read_list(struct cursor *in, size_t item_size, size_t *count, size_t *capacity)
{
	uint64_t claimed = cursor_u64(in), words = cursor_u64(in);
	size_t known_words = item_size / sizeof(uint64_t);

	in->overran |= words < known_words || words > UINT16_MAX ||
		       claimed > in->left / sizeof(uint64_t) / words;
	*count = *capacity = in->overran ? 0 : claimed;
	uint64_t *items = xcalloc(*count + 1, item_size), *next = items;

	for (size_t i = 0; i < *count; i++) {
		struct cursor item = cursor_take(in, words, sizeof(uint64_t));

		for (size_t word = 0; word < known_words; word++)
			*next++ = cursor_u64(&item);
	}
	return items;
}

#define READ_LIST(in, list) \
	((list)->items = read_list((in), sizeof(*(list)->items), &(list)->count, &(list)->capacity))

static bool is_consistent(const struct thread_times *times)
{
	const struct polled_run *run = &times->run;
	bool valid = run->from_ns <= run->until_ns && run->page_size;

	ARRAY_FOR_EACH(thread, &times->threads)
		valid &=
			thread->from_ns <= thread->until_ns && thread->asleep_ns <= thread->seen_ns;
	ARRAY_FOR_EACH(wait, &times->waits)
		valid &= wait->key.thread < times->threads.count &&
			 wait->key.stack < times->stacks.count &&
			 wait->key.holder_stack <= times->stacks.count;
	ARRAY_FOR_EACH(hold, &times->holds)
		valid &= hold->wait < times->waits.count && hold->from_ns <= hold->until_ns;
	ARRAY_FOR_EACH(fault, &times->faults)
		valid &= fault->stack < times->stacks.count;
	return valid;
}

bool thread_times_read(const struct perfdata *file, struct thread_times *times, struct notes *notes)
{
	SCOPED(buffer) body = { 0 };
	SCOPED_ARRAY ARRAY(struct polled_run) runs = { 0 };

	if (!extension_read(file, EXTENSION_THREAD_TIMES, VERSION, &body, notes))
		return false;
	struct cursor in = cursor_of(body.bytes, body.size, file->swapped);

	READ_LIST(&in, &runs);
	times->run = runs.items[0];
	READ_LIST(&in, &times->threads);
	READ_LIST(&in, &times->stacks);
	READ_LIST(&in, &times->waits);
	READ_LIST(&in, &times->holds);
	READ_LIST(&in, &times->faults);
	if (!in.overran && is_consistent(times))
		return true;
	notes_warn(notes, "The recording's thread times are damaged, and are left out.");
	thread_times_fini(times);
	return false;
}

void thread_times_fini(struct thread_times *times)
{
	ARRAY_FREE(&times->threads);
	ARRAY_FREE(&times->stacks);
	ARRAY_FREE(&times->waits);
	ARRAY_FREE(&times->holds);
	ARRAY_FREE(&times->faults);
	times->run = (struct polled_run){ 0 };
}
