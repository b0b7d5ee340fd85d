// SPDX-License-Identifier: GPL-2.0-only
/*
 * The summary, the locks and the layouts of an open recording, each made when first needed: for
 * `summary`, and to go beside the findings. It must not be moved.
 */
#pragma once

#include "cmd/c2c_analysis.h"
#include "ui/format/document.h"
#include "util/analysis/time/thread_account.h"

enum {
	TIME_SUMMARY,
	TIME_LOCKS,
	TIME_LAYOUT,
	TIME_REPORTS,
};

/* Set @analysis, which need have no findings if there are no memory samples, and zero the rest. */
struct time_reports {
	struct c2c_analysis *analysis;
	size_t bars; /* in the summary's picture; 0 for the default */

	bool summarised;
	struct thread_account account;
	struct summary_view summary;
	struct document documents[TIME_REPORTS];
	struct document_list list;
};

/* Fills in @reports->summary. */
bool time_reports_summarise(struct time_reports *reports, struct error *err);

/* A document that cannot be made says why. */
const struct document_list *time_reports_documents(struct time_reports *reports);
/* The same, but NULL for a recording without thread times, of which they could say little. */
const struct document_list *time_reports_if_recorded(struct time_reports *reports);

void time_reports_fini(struct time_reports *reports);
