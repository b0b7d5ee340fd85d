// SPDX-License-Identifier: GPL-2.0-only
/* Which recorder a request means, and what its -e and -t ask of that recorder. */
#pragma once

#include "util/record/recorder.h"

/* Takes the PMUs that no other recorder drives. It is in no list, and has no tags. */
extern const struct recorder raw_recorder;

/* Whether --source and every word of -e fit @recorder, which is one of @all or raw_recorder. */
bool selection_admits(const struct record_request *request, const struct recorder *recorder,
		      const struct recorder *const *all);

/* The usage error for a request that admits no recorder. */
bool selection_refuse(const struct record_request *request, const struct recorder *const *all,
		      struct error *err);

/* That of this machine, or NULL. */
const struct instruction_set *selection_instruction_set(const struct record_request *request);

/* Has the plan's recorder add the selected events. */
bool selection_plan(struct plan *plan, struct error *err);
