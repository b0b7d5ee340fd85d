// SPDX-License-Identifier: GPL-2.0-only
/* Turns samples into the rows that `script` prints. One thread. */
#pragma once

#include "util/machine/tracepoints.h"
#include "util/script/fields.h"
#include "util/script/places.h"
#include "util/script/register_names.h"
#include "util/symbol/stack_unwinder.h"

struct row_options {
	struct field_choice choice;
	bool all_fields; /* in place of @choice: what the JSON form has */
	unsigned max_stack; /* 0 for no limit */
	struct place_options places;
};

struct rows {
	const struct recording *recording;
	const struct row_options *options;
	struct row_plan *events;
	struct places places;
	struct callchains chains;
	struct stack_unwinder *unwinder;
	struct tracepoints *tracepoints; /* NULL unless one is shown */
	struct hash_table data_src_texts;
	/* What the latest row points to. */
	struct sample_row row;
	struct buffer trace;
	struct row_register intr_regs[REGISTERS_MAX], user_regs[REGISTERS_MAX];
	ARRAY(struct row_branch) branches;
};

/* The arguments must outlive @rows, which must not move. Call fini on failure too. */
bool rows_init(struct rows *rows, const struct recording *recording, struct symbols *symbols,
	       const struct row_options *options, struct error *err);

/* For a sample that a scan is delivering; NULL if its event shows no field. Until the next call. */
const struct sample_row *rows_make(struct rows *rows, const struct mem_sample *sample);

void rows_fini(struct rows *rows);
