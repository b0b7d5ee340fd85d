// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/time_reports.h"

#include "ui/layout/layout_report.h"
#include "ui/time/lock_report.h"
#include "ui/time/summary_report.h"
#include "util/analysis/layout/type_heat.h"
#include "util/analysis/time/summary.h"
#include "util/base/scoped.h"

enum {
	USUAL_BARS = 12,
	USUAL_DETAILS = 10, /* locks and types */
};

bool time_reports_summarise(struct time_reports *reports, struct error *err)
{
	struct c2c_analysis *analysis = reports->analysis;
	bool has_findings = analysis->recording.source != SOURCE_NONE;

	if (!reports->account.recording)
		thread_account_init(&reports->account, &analysis->recording, analysis->symbols);
	if (!reports->summarised)
		reports->summarised =
			summary_build(&reports->summary, &reports->account,
				      has_findings ? &analysis->source.findings : NULL, err);
	return reports->summarised;
}

static bool compose(struct time_reports *reports, size_t position, struct error *err)
{
	struct document *document = &reports->documents[position];
	struct thread_account *account = &reports->account;
	struct layout_view layout;

	if (!time_reports_summarise(reports, err))
		return false;
	if (position == TIME_SUMMARY)
		summary_report_compose(document, &reports->summary,
				       reports->bars ? reports->bars : USUAL_BARS);
	else if (position == TIME_LOCKS)
		lock_report_compose(document, &reports->summary.locks, USUAL_DETAILS);
	else if (layout_view_build(&layout,
				   &(struct layout_request){ account->recording, account->symbols,
							     account->naming },
				   &account->arena, err))
		layout_report_compose(document, &layout, USUAL_DETAILS);
	return document->blocks.count;
}

static const struct document *get_document(void *context, size_t position)
{
	struct time_reports *reports = context;
	struct document *document = &reports->documents[position];
	struct error err = { 0 };

	if (!document->blocks.count && !compose(reports, position, &err))
		document_paragraph(document, "Failed: ", arena_strdup(&document->arena, err.text));
	return document;
}

const struct document_list *time_reports_documents(struct time_reports *reports)
{
	static const char *const titles[TIME_REPORTS] = { "Summary", "Locks", "Layout" };

	reports->list = (struct document_list){ titles, TIME_REPORTS, get_document, reports };
	return &reports->list;
}

const struct document_list *time_reports_if_recorded(struct time_reports *reports)
{
	struct recording *recording = &reports->analysis->recording;
	SCOPED(thread_times) times = { 0 };

	return thread_times_read(&recording->file, &times, recording->notes) ?
		       time_reports_documents(reports) :
		       NULL;
}

void time_reports_fini(struct time_reports *reports)
{
	for (size_t i = 0; i < TIME_REPORTS; i++)
		document_fini(&reports->documents[i]);
	thread_account_fini(&reports->account);
}
