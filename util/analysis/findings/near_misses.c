// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/near_misses.h"

#include "util/analysis/contention/access_scan.h"
#include "util/analysis/contention/sharing_filter.h"
#include "util/analysis/naming/line_access.h"
#include "util/base/scoped.h"

enum {
	MAX_REMARKS = 3,
	MIN_WRITES = 12,
	SAMPLES_PER_WRITE = 200, /* a line with fewer writes than this among them is not busy */
	THINNING = 8, /* beyond the filter's: only busy lines matter here */
};

struct sampled_write {
	struct line_key byte;
	uint64_t time_ns;
	struct access_site site;
	uint32_t cpu, size;
};

struct sampled_writes {
	ARRAY(struct sampled_write) list;
	uint64_t samples;
};

struct write_scan {
	uint64_t part;
	struct sampled_writes all;
};

struct write_state {
	struct kind_cache kinds;
	struct sampled_writes writes;
};

/* The writes to one line. */
struct written_line {
	struct sampled_write *writes;
	size_t count;
};

static void write_scan_fini(struct write_scan *scan)
{
	ARRAY_FREE(&scan->all.list);
}

static void keep_writes(void *context, void *private, const struct mem_sample *samples,
			size_t count)
{
	const struct write_scan *scan = context;
	struct write_state *state = private;

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		if (!sharing_filter_takes(scan->part, sample) || sample->role == ROLE_WATCHPOINT)
			continue;
		struct access_kind kind = kind_cache_get(&state->kinds, sample);
		struct access_site site = { .code = sample->code,
					    .data = sample->data,
					    .ip = sample->ip,
					    .addr = sample->addr,
					    .owner = sample->owner,
					    .pid = sample->pid,
					    .tid = sample->tid,
					    .first_ns = sample->time_ns,
					    .last_ns = sample->time_ns };

		state->writes.samples += sample->role == ROLE_MEASURED;
		if (kind.writes && tally_takes(sample, kind))
			ARRAY_PUSH(&state->writes.list,
				   (struct sampled_write){ byte_key_of(sample), sample->time_ns,
							   site, sample_cpu_or_thread(sample),
							   MAX(sample->size, 1) });
	}
}

static void collect(void *context, void *private)
{
	struct sampled_writes *all = &((struct write_scan *)context)->all;
	struct sampled_writes *part = &((struct write_state *)private)->writes;

	all->samples += part->samples;
	ARRAY_FOR_EACH(write, &part->list)
		ARRAY_PUSH(&all->list, *write);
	ARRAY_FREE(&part->list);
}

static int compare_times(const void *left, const void *right)
{
	const struct sampled_write *a = left, *b = right;

	if (a->time_ns != b->time_ns)
		return COMPARE(a->time_ns, b->time_ns);
	return a->cpu != b->cpu ? COMPARE(a->cpu, b->cpu) : COMPARE(a->site.addr, b->site.addr);
}

static int compare_places(const void *left, const void *right)
{
	const struct sampled_write *a = left, *b = right;
	int order = line_key_compare(&a->byte, &b->byte);

	return order ? order : compare_times(a, b);
}

/* In time order, the writes then keep changing between the two lines, and between CPUs with them.
 */
static bool are_written_at_once(struct written_line low, struct written_line high,
				uint32_t line_size)
{
	size_t count = low.count + high.count, changes = 0;
	SCOPED_FREE struct sampled_write *writes = xreallocarray(NULL, count, sizeof(*writes));

	memcpy(writes, low.writes, count * sizeof(*writes));
	qsort(writes, count, sizeof(*writes), compare_times);
	for (const struct sampled_write *write = writes + 1; write < writes + count; write++)
		changes +=
			write->byte.position / line_size != write[-1].byte.position / line_size &&
			write->cpu != write[-1].cpu && write->site.tid != write[-1].site.tid;
	return changes >= MIN(low.count, high.count) / 2;
}

/* Whether a move by a multiple of @alignment puts two bytes on one line. */
static bool can_share_a_line(uint32_t low, uint32_t high, uint32_t alignment, uint32_t line_size)
{
	for (uint32_t move = alignment; move < line_size; move += alignment)
		if ((low + move) / line_size == (high + move) / line_size)
			return true;
	return false;
}

/* @low is the last write of its line, and @high the first of the next. */
static bool remark_if_lucky(struct contention *contention, const struct sampled_write *low,
			    const struct sampled_write *high)
{
	uint32_t line_size = contention->line_size, offset = low->byte.position % line_size;
	struct line_access accesses[] = {
		{ offset, MIN(low->size, line_size - offset), .writes = true },
		{ line_size + high->byte.position % line_size, 1, .writes = true },
	};
	const struct access_site sites[] = { low->site, high->site };
	struct line_detail detail = { .accesses = accesses, .access_count = COUNT_OF(accesses) };
	SCOPED(arena) arena = { 0 };
	uint32_t alignment = 0;

	if (!can_share_a_line(offset + accesses->size - 1, accesses[1].offset, 1, line_size) ||
	    high->site.addr - low->site.addr != accesses[1].offset - offset)
		return false;
	naming_describe(contention->naming,
			&(struct line_use){ low->site.addr - offset, 2 * line_size, sites,
					    COUNT_OF(sites) },
			&detail, &arena);
	for (size_t i = 0; i < COUNT_OF(accesses); i++) {
		const struct line_object *object = access_place(&detail, i)->object;

		if (!object || !object->alignment || object->is_library || !accesses[i].data)
			return false;
		alignment = MAX(alignment, object->alignment);
	}
	if (!can_share_a_line(offset + accesses->size - 1, accesses[1].offset, alignment,
			      line_size))
		return false;
	notes_remark(
		contention->recording->notes,
		"Two CPUs write %s and %s at once, which lie on neighbouring cache lines only by luck: their alignment is %u bytes, so another run or build may put them on one. Align them to %u bytes.",
		accesses[0].data,
		strcmp(accesses[0].data, accesses[1].data) ? accesses[1].data : "another",
		alignment, line_size);
	return true;
}

static struct written_line line_at(const struct sampled_writes *all, size_t first,
				   uint32_t line_size)
{
	struct written_line line = { &all->list.items[first], 1 };

	while (first + line.count < all->list.count &&
	       line.writes[line.count].byte.space == line.writes->byte.space &&
	       line.writes[line.count].byte.position / line_size ==
		       line.writes->byte.position / line_size)
		line.count++;
	return line;
}

void near_misses_remark(struct contention *contention)
{
	uint64_t samples = counts_get(&contention->totals.counts, COUNTER_SAMPLES);
	SCOPED(write_scan) scan = { sharing_filter_part(THINNING * samples) };
	uint32_t line_size = contention->line_size;
	struct written_line low = { 0 }, high;
	unsigned remarks = 0;
	struct error err;

	if (!access_scan_run(contention->recording,
			     &(struct access_scan){ "Looking at neighbours", NULL,
						    sizeof(struct write_state), keep_writes,
						    collect, &scan },
			     &err)) {
		notes_warn(contention->recording->notes, "Some details are incomplete: %s.",
			   err.text);
		return;
	}
	ARRAY_SORT(&scan.all.list, compare_places);
	size_t busy = MAX(MIN_WRITES, scan.all.samples / SAMPLES_PER_WRITE);

	for (size_t at = 0; at < scan.all.list.count && remarks < MAX_REMARKS;
	     at += high.count, low = high) {
		high = line_at(&scan.all, at, line_size);
		if (low.count >= busy && high.count >= busy &&
		    low.writes->byte.space == high.writes->byte.space &&
		    low.writes->byte.position / line_size + 1 ==
			    high.writes->byte.position / line_size &&
		    are_written_at_once(low, high, line_size))
			remarks += remark_if_lucky(contention, &low.writes[low.count - 1],
						   high.writes);
	}
}
