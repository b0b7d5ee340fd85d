// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which tasks and mappings existed when. Built once from the side-band records, then read-only and
 * thread-safe. Side-band precedes a sample of equal time.
 *
 * An owner is one address space: a process from its fork or exec until its next exec.
 */
#pragma once

#include "util/machine/mapping.h"

/* The time of a sample that has none. It sees the final state. */
#define TIME_UNKNOWN UINT64_MAX

enum {
	OWNER_KERNEL = 0,
	OWNER_UNKNOWN = 1, /* for a process that no record mentions */
};

/* A stretch of a thread's life with one name and one address space. */
struct task {
	int32_t pid, tid;
	uint32_t owner;
	const char *comm; /* interned; NULL if unknown */
	uint64_t from_ns, until_ns;
};

struct owner {
	int32_t pid;
	uint32_t parent; /* whose mappings it started with, or OWNER_UNKNOWN */
	uint64_t from_ns;
};

struct timeline;

/* The thread @tid at @time_ns, or NULL. A task lasts until its tid is forked again. */
const struct task *timeline_task(const struct timeline *timeline, int32_t tid, uint64_t time_ns);

/* The mapping that held @addr, or NULL. */
const struct mapping *timeline_mapping(const struct timeline *timeline, uint32_t owner,
				       uint64_t addr, uint64_t time_ns);

struct mapping_extent timeline_mapping_extent(const struct timeline *timeline, uint32_t owner,
					      uint64_t addr, uint64_t time_ns);

const struct owner *timeline_owner(const struct timeline *timeline, uint32_t owner);

/* The mappings that @owner made itself, oldest first. Those it inherited are its parent's. */
const struct mapping *timeline_owner_mappings(const struct timeline *timeline, uint32_t owner,
					      size_t *count);

size_t timeline_backing_count(const struct timeline *timeline);
const struct backing *timeline_backing(const struct timeline *timeline, uint32_t id);

/* Filling one. Changes must come in the order of their times, and lookups after the seal. */

struct task_id {
	int32_t pid, tid;
};

enum fork_kind {
	FORK_COPIES_MAPPINGS,
	FORK_ALREADY_RUNNING, /* synthesized by the recorder, which lists the mappings next */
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
