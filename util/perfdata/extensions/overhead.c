// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/extensions/overhead.h"

#include <math.h>

#include "util/base/scoped.h"

static const size_t counters[] = {
	offsetof(struct overhead, elapsed_ns),	offsetof(struct overhead, watched_ns),
	offsetof(struct overhead, recorder_ns), offsetof(struct overhead, kernel_ns),
	offsetof(struct overhead, samples),	offsetof(struct overhead, filtered),
	offsetof(struct overhead, lost),	offsetof(struct overhead, throttles),
};

void overhead_encode(const struct overhead *overhead, struct buffer *body)
{
	for (size_t i = 0; i < COUNT_OF(counters); i++)
		buffer_add(body, (const char *)overhead + counters[i], sizeof(uint64_t));
	buffer_add_u32(body, overhead->method);
	buffer_add_u32(body, overhead->aux.count);
	ARRAY_FOR_EACH(usage, &overhead->aux) {
		buffer_add_u32(body, usage->cpu);
		buffer_add_u32(body, 0);
		buffer_add_u64(body, usage->bytes);
		buffer_add_u64(body, usage->truncations);
		buffer_add_u64(body, usage->collisions);
	}
}

static struct aux_usage parse_usage(struct cursor *in)
{
	struct aux_usage usage = { .cpu = cursor_u32(in) };

	cursor_u32(in);
	usage.bytes = cursor_u64(in);
	usage.truncations = cursor_u64(in);
	usage.collisions = cursor_u64(in);
	return usage;
}

static bool parse(struct overhead *overhead, struct cursor in)
{
	for (size_t i = 0; i < COUNT_OF(counters); i++)
		*(uint64_t *)((char *)overhead + counters[i]) = cursor_u64(&in);
	uint32_t method = cursor_u32(&in);

	overhead->method = method <= COST_MEASURED ? (enum cost_method)method : COST_UNKNOWN;
	for (uint32_t left = cursor_u32(&in); left && !in.overran; left--)
		ARRAY_PUSH(&overhead->aux, parse_usage(&in));
	return !in.overran;
}

bool overhead_read(struct overhead *overhead, const struct perfdata *file, struct notes *notes)
{
	SCOPED(buffer) body = { 0 };

	if (!extension_read(file, EXTENSION_OVERHEAD, OVERHEAD_VERSION, &body, notes))
		return false;
	if (parse(overhead, cursor_of(body.bytes, body.size, file->swapped)))
		return true;
	extension_warn_cut_short(EXTENSION_OVERHEAD, notes);
	overhead_fini(overhead);
	return false;
}

struct aux_usage overhead_aux_total(const struct overhead *overhead)
{
	struct aux_usage total = { .cpu = -1 };

	ARRAY_FOR_EACH(usage, &overhead->aux) {
		total.bytes += usage->bytes;
		total.truncations += usage->truncations;
		total.collisions += usage->collisions;
	}
	return total;
}

double overhead_kernel_share(const struct overhead *overhead)
{
	if (overhead->method == COST_UNKNOWN || !overhead->watched_ns)
		return NAN;
	return (double)overhead->kernel_ns / (double)overhead->watched_ns;
}

bool overhead_add_notes(const struct perfdata *file, struct notes *notes)
{
	SCOPED(overhead) overhead = { 0 };

	if (!overhead_read(&overhead, file, notes))
		return false;
	overhead_describe(&overhead, notes);
	return true;
}

void overhead_fini(struct overhead *overhead)
{
	ARRAY_FREE(&overhead->aux);
	*overhead = (struct overhead){ 0 };
}
