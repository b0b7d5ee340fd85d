// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/bts.h"

#include <inttypes.h>

#include "arch/x86/trace_origin.h"

enum {
	BRANCH_SIZE = 24,
	BRANCH_PREDICTED = 1 << 4,
};

struct branch {
	uint64_t from, to, flags;
};

struct bts_trace {
	struct trace_origin origin;
	bool wanted;
	uint16_t event;
};

static struct branch take_branch(struct cursor *in)
{
	uint64_t from = cursor_u64(in), to = cursor_u64(in);

	return (struct branch){ from, to, cursor_u64(in) };
}

static void warn_of_shared_buffers(const struct aux_setup *setup)
{
	ARRAY_FOR_EACH(chunk, &setup->index->aux_chunks) {
		if (chunk->cpu >= 0 && chunk->tid < 0) {
			notes_warn(
				setup->notes,
				"BTS branches have no time, so those of a CPU's buffer all go to "
				"the thread that ran there when the buffer was read.");
			return;
		}
	}
}

static void *open_trace(const struct aux_setup *setup, struct error *err UNUSED)
{
	struct bts_trace *trace = xcalloc(1, sizeof(*trace));
	struct cursor info = setup->info;

	trace_origin_init(&trace->origin, setup, &info);
	trace->wanted = setup->itrace->kinds & ITRACE_BRANCHES;
	if (trace->wanted) {
		trace->event = trace_origin_add_event(
			&trace->origin, setup->events,
			(struct perf_event_attr){ .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
						  .sample_period = 1,
						  .sample_type = PERF_SAMPLE_ADDR });
		warn_of_shared_buffers(setup);
	}
	return trace;
}

static int32_t thread_of(const struct trace_origin *origin, const struct aux_chunk *chunk)
{
	if (chunk->tid >= 0)
		return chunk->tid;
	return trace_origin_thread(origin, chunk, trace_origin_time_ns(origin, chunk->reference));
}

/* Less than a record is left. Zeros are padding. */
static void drop_tail(struct aux_reader *reader, struct aux_counts *counts)
{
	while (reader->next < reader->end && !*reader->next)
		reader->next++;
	counts->damaged += reader->next < reader->end;
	reader->next = reader->end;
}

static size_t decode(const void *opened, void *state UNUSED, struct aux_reader *reader,
		     struct mem_sample *samples, size_t room, struct aux_counts *counts)
{
	const struct bts_trace *trace = opened;
	const struct aux_chunk *chunk = reader->run.chunks;
	int32_t tid = thread_of(&trace->origin, chunk);
	size_t count = 0;

	while (trace->wanted && count < room) {
		if (aux_reader_fill(reader, BRANCH_SIZE) < BRANCH_SIZE) {
			drop_tail(reader, counts);
			break;
		}
		struct cursor in = cursor_of_little_endian(reader->next, BRANCH_SIZE);
		struct branch branch = take_branch(&in);

		reader->next += BRANCH_SIZE;
		if (branch.from || branch.to)
			samples[count++] = (struct mem_sample){
				.time_ns = TIME_UNKNOWN,
				.ip = branch.from,
				.addr = branch.to,
				.period = 1,
				.pid = -1,
				.tid = tid,
				.cpu = chunk->cpu,
				.event = trace->event,
				.misc = trace_origin_cpu_mode(&trace->origin, branch.from),
			};
	}
	counts->records += count;
	return count;
}

/* Recorders copy whole records, so each AUXTRACE record starts with one. */
static bool can_cut(struct cursor tail UNUSED, struct cursor head UNUSED)
{
	return true;
}

const struct aux_decoder bts_decoder = {
	.kind = AUX_KIND_BTS,
	.name = "Intel BTS",
	.itrace_kinds = ITRACE_BRANCHES,
	.open = open_trace,
	.close = free,
	.can_cut = can_cut,
	.decode = decode,
};

static size_t describe(void *state UNUSED, struct cursor in, uint64_t offset UNUSED,
		       struct buffer *text)
{
	struct cursor record = cursor_of_little_endian(in.next, in.left);
	struct branch branch = take_branch(&record);

	if (record.overran)
		buffer_add_text(text, "Bad record!");
	else
		buffer_printf(text, "%" PRIx64 " -> %" PRIx64 " %s", branch.from, branch.to,
			      branch.flags & BRANCH_PREDICTED ? "pred" : "miss");
	return MIN(in.left, BRANCH_SIZE);
}

const struct aux_dumper bts_dumper = {
	.kind = AUX_KIND_BTS,
	.title = "Intel BTS",
	.describe = describe,
};
