// SPDX-License-Identifier: GPL-2.0-only
/* Fills a timeline. Changes must come in the order of their times; lookups only after the seal. */
#pragma once

#include "util/machine/timeline.h"

struct task_id {
	int32_t pid, tid;
};

enum fork_kind {
	FORK_COPIES_MAPPINGS,
	FORK_ALREADY_RUNNING, /* made up by the recorder, which lists the mappings next */
};

struct timeline *timeline_new(const struct features *features);

void timeline_fork(struct timeline *timeline, struct task_id child, struct task_id parent,
		   enum fork_kind kind, uint64_t time_ns);
void timeline_exec(struct timeline *timeline, struct task_id id, const char *comm,
		   uint64_t time_ns);
void timeline_rename(struct timeline *timeline, struct task_id id, const char *comm,
		     uint64_t time_ns);

/* Tells of a task that some record mentions, in case no other does. */
void timeline_mention(struct timeline *timeline, struct task_id id);

/* Takes a copy of @mapping and of its backing. Its owner follows from its pid. */
void timeline_map(struct timeline *timeline, const struct mapping *mapping);

void timeline_seal(struct timeline *timeline);
void timeline_free(struct timeline *timeline);
