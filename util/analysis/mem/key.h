// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sort key of the memory report. Samples share a row if they agree on every key.
 *
 * A key has a label, a number, or both. A label is something of which a recording has few, such as
 * a function or a level; it is worked out once for all samples that agree on the key's needs.
 * A number, such as the data address, is taken from each sample.
 */
#pragma once

#include "util/analysis/mem/names.h"
#include "util/sample/source.h"
#include "util/view/table.h"

/* What a label depends on, besides the event and the CPU mode. */
enum mem_need {
	NEED_CODE = 1 << 0, /* the ip and its mapping */
	NEED_DATA = 1 << 1, /* the data's mapping, the address's top bit and the page size */
	NEED_SOURCE = 1 << 2, /* data_src */
	NEED_TASK = 1 << 3, /* pid, tid, comm and owner */
	NEED_CPU = 1 << 4,
	NEED_DATA_NODE = 1 << 5, /* the node of the physical address */
	NEED_OBJECT = 1 << 6, /* the allocation, or the address where a symbol may name it */
	NEED_OFFSET = 1 << 7, /* with NEED_OBJECT: the offset in the allocation too */
	NEED_RECORD = 1 << 8, /* cgroup, code page size and transaction */
};

enum mem_number {
	NUMBER_NONE,
	NUMBER_WEIGHT,
	NUMBER_WEIGHT2,
	NUMBER_WEIGHT3,
	NUMBER_ADDRESS,
	NUMBER_LINE,
	NUMBER_PHYSICAL,
	NUMBER_TIME,
	NUMBER_KINDS,
};

struct mem_label {
	struct cell cell; /* a text must come from mem_names.texts */
	uint64_t identity; /* tells apart what reads the same, such as main() of two programs */
	const struct mapping *mapping; /* for naming the key's number; not compared */
};

/* One row's value of a key. */
struct mem_value {
	const struct mem_label *label;
	uint64_t number;
	uint64_t samples;
};

typedef struct mem_label mem_labeller(struct mem_names *names, const struct mem_sample *sample);
/* Several threads may call it at once. */
typedef struct cell mem_presenter(struct mem_names *names, const struct mem_value *value,
				  struct arena *arena);

struct mem_key {
	const char *name, *title;
	mem_labeller *label;
	unsigned needs; /* enum mem_need */
	enum mem_number number;
	mem_presenter *present; /* NULL for the label's cell, or else the number as a count */
	bool numeric; /* aligned to the right, but in perf's layout */
	bool own; /* not one of perf's */
	const char *why_refused; /* for a key of perf's that we refuse: why */
};

/* In perf's order, which decides what a prefix means. Ends with a NULL name. */
extern const struct mem_key mem_keys[];

/* The key with exactly this name, which must exist. */
const struct mem_key *mem_key_named(const char *name);

static inline struct access_site access_site_of(const struct mem_sample *sample)
{
	return (struct access_site){ .code = sample->code,
				     .data = sample->data,
				     .ip = sample->ip,
				     .addr = sample->addr,
				     .owner = sample->owner,
				     .pid = sample->pid,
				     .tid = sample->tid,
				     .first_ns = sample->time_ns,
				     .last_ns = sample->time_ns };
}

/* Whether a symbol can lie in @mapping, which may be NULL. Thread-safe. */
bool mapping_may_hold_symbols(const struct timeline *timeline, const struct mapping *mapping);

/* Some latencies have another name on some processors. */
const char *mem_key_title(const struct mem_key *key, const struct recording *recording);

static inline struct cell mem_key_cell(const struct mem_key *key, struct mem_names *names,
				       const struct mem_value *value, struct arena *arena)
{
	if (key->present)
		return key->present(names, value, arena);
	return value->label ? value->label->cell : cell_count(value->number);
}

static inline struct mem_label mem_label_text(struct mem_names *names, const char *text)
{
	return (struct mem_label){ cell_text(text ? intern_text(&names->texts, text) : NULL) };
}

/* What is not known: null, or in perf's layout its word @perf_text. */
static inline struct mem_label mem_label_unknown(struct mem_names *names, const char *perf_text)
{
	return mem_label_text(names, names->perf_style ? perf_text : NULL);
}
