// SPDX-License-Identifier: GPL-2.0-only
/*
 * Plays the recorded accesses to a finding's objects against a layout, the present one or a
 * planned one, and tells which parts of the data then take a line from each other.
 */
#pragma once

#include "util/analysis/advice/access_log.h"
#include "util/analysis/advice/layout_plan.h"
#include "util/analysis/contention/touches.h"
#include "util/view/findings.h"

/* A line of a finding, with its data named. */
struct advised_line {
	struct line_key key;
	const struct line_detail *detail;
	struct touch_list touches; /* may be empty; they can spare the access log its pass */
};

/* An object, or the part of a block that has one type. */
struct replayed_object {
	const struct line_object *object; /* NULL stands for all bytes that have no name */
	const struct data_type *type; /* or NULL */
	struct line_key start;
	uint64_t size;
};

enum conflict_kind {
	CONFLICT_NONE, /* within one value, such as a mutex */
	CONFLICT_UNNAMED,
	CONFLICT_OBJECTS,
	CONFLICT_ELEMENTS,
	CONFLICT_MEMBERS,
};

/* Two places that CPUs use at one moment, on one line, one of them to write. */
struct conflict {
	enum conflict_kind kind;
	const struct replayed_object *low, *high; /* differ only for CONFLICT_OBJECTS */
	const struct data_type *parent; /* the array or struct in which their ways part */
	size_t low_member, high_member;
	const struct data_type *content; /* the first user's struct on the way to @high, or NULL */
	const struct data_type *owner; /* the last user's struct above @parent, or NULL */
	const struct data_member *holder; /* its member that leads to @parent */
	uint64_t low_offset, high_offset; /* in their objects, with every index taken as 0 */
	bool in_finding; /* they met on one of the finding's lines */
	bool is_new; /* they share no line in the present layout */
};

struct conflicts {
	ARRAY(struct conflict) list;
};

struct layout_replay;

/* @lines must outlive the result. @log is read only if some of their data has a name. */
struct layout_replay *layout_replay_new(const struct advised_line *lines, size_t count,
					uint32_t line_size, struct access_log *log);
void layout_replay_free(struct layout_replay *replay);

/*
 * Replaces @out by the conflicts that matter, lowest @high_offset first. Without a @plan, they are
 * those of the finding as recorded; with one, those within the objects that it changes.
 */
void layout_replay_run(struct layout_replay *replay, const struct layout_plan *plan,
		       struct conflicts *out);
