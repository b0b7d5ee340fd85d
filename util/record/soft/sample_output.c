// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/sample_output.h"

enum {
	DEFAULT_CALLERS = 16, /* the default stack copy seldom holds more */
};

static uint64_t data_source_of(const struct access *access)
{
	uint64_t unknown = PERF_MEM_S(LVL, NA) | PERF_MEM_S(LVLNUM, NA) | PERF_MEM_S(SNOOP, NA) |
			   PERF_MEM_S(TLB, NA) | PERF_MEM_S(BLK, NA);

	if (!access)
		return unknown | PERF_MEM_S(OP, NA) | PERF_MEM_S(LOCK, NA);
	return unknown | (access->writes ? PERF_MEM_S(OP, STORE) : PERF_MEM_S(OP, LOAD)) |
	       (access->atomic ? PERF_MEM_S(LOCK, LOCKED) : 0);
}

static void unwind(struct sample_output *output, const struct sample_record *origin)
{
	size_t room = output->unwinds_chains ? UNWOUND_FRAMES_MAX : DEFAULT_CALLERS;
	struct snapshot snapshot;

	if (output->unwound.tid == origin->tid && output->unwound.time_ns == origin->time_ns &&
	    output->unwound.ip == origin->ip)
		return;
	output->unwound.tid = origin->tid;
	output->unwound.time_ns = origin->time_ns;
	output->unwound.ip = origin->ip;
	output->unwound.count = 0;
	if (output->resolver && snapshot_of(&snapshot, output->settings->set, origin))
		output->unwound.count =
			resolver_unwind(output->resolver, &snapshot, output->unwound.returns, room);
}

/* How many unwound callers come before @caller, or 0 if that is not among them. */
static size_t callers_before(const struct sample_output *output, uint64_t caller)
{
	for (size_t i = 0; i < output->unwound.count; i++)
		if (output->unwound.returns[i] == caller)
			return i;
	return 0;
}

/*
 * The chain starts with @ip, the access. The kernel's walk along the frame pointers skips the
 * callers of functions that keep none, as in the C library, so the unwound ones fill that gap.
 */
static struct cursor build_chain(struct sample_output *output, const struct sample_record *origin,
				 uint64_t ip)
{
	struct cursor rest = output->unwinds_chains ? (struct cursor){ 0 } : origin->callchain;
	struct buffer *out = &output->chain;

	if (!output->unwinds_chains && !rest.left)
		return rest;
	unwind(output, origin);
	while (rest.left && cursor_u64(&rest) != origin->ip)
		;
	struct cursor ahead = rest;
	size_t unwound =
		rest.left ? callers_before(output, cursor_u64(&ahead)) : output->unwound.count;

	out->size = 0;
	buffer_add_u64(out, PERF_CONTEXT_USER);
	buffer_add_u64(out, ip);
	buffer_add(out, output->unwound.returns, unwound * sizeof(uint64_t));
	if (rest.left)
		buffer_add(out, rest.next, rest.left);
	return cursor_of(out->bytes, out->size, false);
}

static struct cursor build_raw(struct sample_output *output, enum sample_role role,
			       const struct sample_record *origin, const struct access *access)
{
	struct soft_access soft = { role };
	struct soft_callers callers = { 0 };

	if (access) {
		soft.size = access->size;
		soft.presumed_addr = access->presumed ? access->addr : 0;
		unwind(output, origin);
		callers.ip = access->ip;
		callers.count = MIN(output->unwound.count, SOFT_CALLERS_MAX);
		memcpy(callers.returns, output->unwound.returns, callers.count * sizeof(uint64_t));
	}
	output->raw.size = 0;
	soft_access_encode_with_callers(&output->raw, &soft, &callers);
	return cursor_of(output->raw.bytes, output->raw.size, false);
}

void sample_output_add(struct sample_output *output, struct run *run, enum sample_role role,
		       const struct sample_record *origin, const struct access *access)
{
	const struct sampler_settings *settings = output->settings;

	if (access && !(settings->types & (access->writes ? WANT_STORES : WANT_LOADS)))
		access = NULL;
	if (!access && role != ROLE_MEASURED)
		return;
	struct sample_record sample = {
		.pid = origin->pid,
		.tid = origin->tid,
		.cpu = origin->cpu,
		.time_ns = origin->time_ns,
		.ip = access ? access->ip : origin->ip,
		.addr = access && !access->presumed ? access->addr : 0,
		.data_src = data_source_of(access),
	};

	if (role == ROLE_MEASURED) {
		sample.period = settings->period_ns;
		sample.callchain = build_chain(output, origin, sample.ip);
	}
	sample.raw = build_raw(output, role, origin, access);
	run_add_sample(run, settings->events[role],
		       PERF_RECORD_MISC_USER | (access ? PERF_RECORD_MISC_EXACT_IP : 0), &sample);
}

void sample_output_fini(struct sample_output *output)
{
	buffer_fini(&output->raw);
	buffer_fini(&output->chain);
}
