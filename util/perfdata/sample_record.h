// SPDX-License-Identifier: GPL-2.0-only
/* Every field of a SAMPLE record, and the trailer of the kernel's other records. Thread-safe. */
#pragma once

#include "util/perfdata/record.h"

/*
 * A field that the event lacks is 0, but pid, tid and cpu are then -1. Cursors point into the
 * record.
 */
struct sample_record {
	uint64_t id, stream_id, ip, time_ns, addr;
	uint64_t period; /* the attr's, where the sample has none */
	int32_t pid, tid, cpu;
	struct cursor read_values;
	struct cursor callchain; /* u64 entries */
	struct cursor raw;
	struct cursor branches; /* 24-byte entries */
	uint64_t user_regs_abi, intr_regs_abi;
	struct cursor user_regs, intr_regs; /* a u64 for each bit of the attr's mask */
	struct cursor user_stack; /* only the bytes that were filled */
	uint64_t weight; /* of WEIGHT_STRUCT, the first part */
	uint16_t weight2, weight3;
	uint64_t data_src, transaction, phys_addr, cgroup, data_page_size, code_page_size;
	struct cursor aux;
};

/* False if the record is shorter than its event says. */
bool sample_record_parse(struct sample_record *sample, const struct perf_event_attr *attr,
			 const struct record *record);

struct record_trailer {
	uint64_t time_ns, id;
	int32_t pid, tid, cpu;
};

/* Reads the sample_id_all trailer, if the event has one, and cuts it off the record's body. */
bool record_take_trailer(struct record *record, const struct perf_event_attr *attr,
			 struct record_trailer *trailer);
