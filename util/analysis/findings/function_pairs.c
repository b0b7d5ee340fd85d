// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/function_pairs.h"

#include <inttypes.h>
#include <math.h>

#include "util/analysis/findings/line_accesses.h"
#include "util/base/intern.h"
#include "util/base/scoped.h"

/* Hundreds of functions may write to a kernel lock, and the pairs would be their square. */
enum {
	WRITERS_PER_LINE = 16
};

#define ALL_THREADS INT64_MIN

/* What one function does to a line, in one thread or in ALL_THREADS. */
struct function_use {
	struct use_key {
		const char *function; /* interned */
		int64_t tid;
	} key;
	uint64_t samples, writes;
};

struct line_functions {
	struct hash_table uses;
	ARRAY(struct function_use) writers; /* over all threads, the most writes first */
};

struct pair_sum {
	struct pair_key {
		const char *writer, *reader;
	} key;
	double samples;
	ARRAY(size_t) lines;
};

struct pairing {
	struct intern names;
	struct hash_table pairs;
};

static void line_functions_fini(struct line_functions *functions)
{
	hash_table_fini(&functions->uses);
	ARRAY_FREE(&functions->writers);
}

static void pairing_fini(struct pairing *pairing)
{
	HASH_FOR_EACH(pair, &pairing->pairs, struct pair_sum)
		ARRAY_FREE(&pair->lines);
	hash_table_fini(&pairing->pairs);
	intern_fini(&pairing->names);
}

static const char *function_of(const struct line_access *access, struct arena *arena)
{
	if (access->own.is_caller && access->own.symbol)
		return access->own.symbol;
	if (access->symbol)
		return access->symbol;
	if (access->module)
		return arena_printf(arena, "%s+0x%" PRIx64, access->module, access->module_offset);
	return arena_printf(arena, "0x%" PRIx64, access->ip);
}

static void add_use(struct line_functions *functions, struct use_key key,
		    const struct thread_use *thread)
{
	struct function_use *use = HASH_INSERT(&functions->uses, struct function_use, &key);

	use->samples += thread->samples;
	/* A write that only evidence shows has no samples, yet disturbs. */
	use->writes += thread->writes ? MAX(thread->samples, 1) : 0;
}

static int most_writes_first(const void *left, const void *right)
{
	const struct function_use *a = left, *b = right;

	return a->writes != b->writes ? COMPARE(b->writes, a->writes) :
					strcmp(a->key.function, b->key.function);
}

static void list_functions(struct line_functions *functions, const struct line_detail *detail,
			   struct intern *names, struct arena *arena)
{
	for (size_t i = 0; i < detail->access_count; i++) {
		const struct line_access *access = &detail->accesses[i];
		const char *name = intern_text(names, function_of(access, arena));

		for (const struct thread_use *thread = access->threads;
		     thread < access->threads + access->thread_count; thread++) {
			add_use(functions, (struct use_key){ name, thread->tid }, thread);
			add_use(functions, (struct use_key){ name, ALL_THREADS }, thread);
		}
	}
	HASH_FOR_EACH(use, &functions->uses, struct function_use)
		if (use->key.tid == ALL_THREADS && use->writes)
			ARRAY_PUSH(&functions->writers, *use);
	ARRAY_SORT(&functions->writers, most_writes_first);
	functions->writers.count = MIN(functions->writers.count, WRITERS_PER_LINE);
}

static uint64_t writes_by_others(const struct line_functions *functions,
				 const struct function_use *writer, int64_t tid)
{
	struct use_key key = { writer->key.function, tid };
	const struct function_use *own = HASH_FIND(&functions->uses, struct function_use, &key);

	return writer->writes - (own ? own->writes : 0);
}

static void split_among_writers(struct pairing *pairing, const struct line_functions *functions,
				const struct function_use *reader, size_t line)
{
	uint64_t all_writes = 0;

	ARRAY_FOR_EACH(writer, &functions->writers)
		all_writes += writes_by_others(functions, writer, reader->key.tid);
	ARRAY_FOR_EACH(writer, &functions->writers) {
		uint64_t writes = writes_by_others(functions, writer, reader->key.tid);
		struct pair_key key = { writer->key.function, reader->key.function };

		if (!writes)
			continue;
		struct pair_sum *pair = HASH_INSERT(&pairing->pairs, struct pair_sum, &key);

		pair->samples += (double)reader->samples * writes / all_writes;
		if (!pair->lines.count || *ARRAY_LAST(&pair->lines) != line)
			ARRAY_PUSH(&pair->lines, line);
	}
}

static void add_line(struct pairing *pairing, struct contention *contention, size_t line)
{
	SCOPED(arena) arena = { 0 };
	SCOPED(line_functions) functions = { 0 };
	struct line_detail detail;
	struct line_use sites;

	line_accesses_describe(contention, line, &arena, &detail, &sites);
	list_functions(&functions, &detail, &pairing->names, &arena);
	HASH_FOR_EACH(use, &functions.uses, struct function_use)
		if (use->key.tid != ALL_THREADS)
			split_among_writers(pairing, &functions, use, line);
}

static int most_samples_first(const void *left, const void *right)
{
	const struct function_pair *a = left, *b = right;
	int order = a->samples != b->samples ? COMPARE(b->samples, a->samples) :
					       strcmp(a->writer, b->writer);

	return order ? order : strcmp(a->reader, b->reader);
}

static struct function_pair finish_pair(const struct pair_sum *sum, struct arena *arena)
{
	return (struct function_pair){
		.writer = arena_strdup(arena, sum->key.writer),
		.reader = arena_strdup(arena, sum->key.reader),
		.samples = llround(sum->samples),
		.lines = arena_copy(arena, sum->lines.items, sum->lines.count, sizeof(size_t)),
		.line_count = sum->lines.count,
	};
}

struct function_pairs function_pairs_build(struct contention *contention, struct arena *arena)
{
	SCOPED(pairing) pairing = { 0 };
	size_t count = 0;

	for (size_t line = 0; line < contention->line_count; line++)
		if (contention->summaries[line].finding)
			add_line(&pairing, contention, line);
	struct function_pair *pairs = ARENA_NEW(arena, struct function_pair, pairing.pairs.count);

	HASH_FOR_EACH(sum, &pairing.pairs, struct pair_sum)
		pairs[count++] = finish_pair(sum, arena);
	qsort(pairs, count, sizeof(*pairs), most_samples_first);
	return (struct function_pairs){ pairs, count };
}
