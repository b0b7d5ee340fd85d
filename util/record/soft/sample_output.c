// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/sample_output.h"

static uint64_t data_source_of(const struct access *access)
{
	uint64_t unknown = PERF_MEM_S(LVL, NA) | PERF_MEM_S(LVLNUM, NA) | PERF_MEM_S(SNOOP, NA) |
			   PERF_MEM_S(TLB, NA) | PERF_MEM_S(BLK, NA);

	if (!access)
		return unknown | PERF_MEM_S(OP, NA) | PERF_MEM_S(LOCK, NA);
	return unknown | (access->writes ? PERF_MEM_S(OP, STORE) : PERF_MEM_S(OP, LOAD)) |
	       (access->atomic ? PERF_MEM_S(LOCK, LOCKED) : 0);
}

/* The chain starts with the IP, which the sample has moved to the access. */
static struct cursor chain_from(struct buffer *out, const struct sample_record *origin, uint64_t ip)
{
	struct cursor chain = origin->callchain;
	bool moved = false;

	out->size = 0;
	while (chain.left) {
		uint64_t entry = cursor_u64(&chain);

		buffer_add_u64(out, !moved && entry == origin->ip ? ip : entry);
		moved |= entry == origin->ip;
	}
	return cursor_of(out->bytes, out->size, false);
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
		sample.callchain = chain_from(&output->chain, origin, sample.ip);
	}
	output->raw.size = 0;
	soft_access_encode(&output->raw,
			   &(struct soft_access){ role, access ? access->size : 0,
						  access && access->presumed ? access->addr : 0 });
	sample.raw = cursor_of(output->raw.bytes, output->raw.size, false);
	run_add_sample(run, settings->events[role],
		       PERF_RECORD_MISC_USER | (access ? PERF_RECORD_MISC_EXACT_IP : 0), &sample);
}

void sample_output_fini(struct sample_output *output)
{
	buffer_fini(&output->raw);
	buffer_fini(&output->chain);
}
