// SPDX-License-Identifier: GPL-2.0-only
/* The -F option of `script`, in perf's grammar, and the fields that each event then shows. */
#pragma once

#include "util/base/error.h"
#include "util/perfdata/events.h"
#include "util/view/sample_row.h"

enum event_class {
	CLASS_HARDWARE,
	CLASS_SOFTWARE,
	CLASS_TRACEPOINT,
	CLASS_RAW,
	CLASS_BREAKPOINT,
	CLASS_SYNTHESIZED,
	CLASS_OTHER,
	CLASS_COUNT,
};

/* Zeroed is perf's defaults. */
struct field_choice {
	bool given;
	bool hide_chains;
	struct class_fields {
		bool replaced; /* the defaults do not apply */
		bool named; /* by a prefix such as "hw:" */
		uint32_t added, removed; /* enum row_field */
	} classes[CLASS_COUNT];
};

/* Applies one option: "comm,ip", "+addr,-period" or either after a type such as "hw:". */
bool field_choice_parse(struct field_choice *choice, const char *text, struct error *err);

/* Fails if a field or type that was asked for is in none of @events. */
bool field_choice_check(const struct field_choice *choice, const struct events *events,
			struct error *err);

/* Those chosen that the event records. */
uint32_t field_choice_for(const struct field_choice *choice, const struct perf_event_attr *attr);

/* All that the event records. */
uint32_t fields_recorded(const struct perf_event_attr *attr);

/* Whether a sample's address is where a branch went. */
bool event_samples_branches(const struct perf_event_attr *attr);
