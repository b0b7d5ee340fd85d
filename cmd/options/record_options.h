// SPDX-License-Identifier: GPL-2.0-only
/* The options of every command that records, and the recording itself. */
#pragma once

#include "cmd/command.h"
#include "util/record/request.h"

struct record_options {
	struct record_request request;
	bool quiet;
	bool report_follows; /* which says what the recording cost and lost */
};

/* With the short letters of `perf mem record`. Give it OPTIONS_FIRST. */
extern const struct option_spec record_option_specs[];

/* For a command that leaves the recording unread, on the same struct. */
extern const struct option_spec record_only_option_specs[];

/* The letters in which `perf c2c record` differs. List it before the other, on the same struct. */
extern const struct option_spec c2c_record_option_specs[];

/* Likewise, for where perf hands the options on to `perf record`, whose -t names threads. */
extern const struct option_spec perf_record_option_specs[];

/* Adds the command in @call's operands to the request, and checks that its parts agree. */
bool record_options_complete(struct record_options *options, const struct invocation *call,
			     struct error *err);

struct record_addon;

/*
 * Records the command in @call's operands, or the tasks or CPUs that the options name. Says on
 * standard error which source it uses and what it wrote. @addon may be NULL.
 * @command_status is the command's exit status, 128 plus a signal's number, or 0 if it was we who
 * ended it (Ctrl-C, --duration) or there was none.
 */
bool record_options_record(struct record_options *options, const struct record_addon *addon,
			   struct invocation *call, int *command_status, struct error *err);

void record_options_fini(struct record_options *options);
