// SPDX-License-Identifier: GPL-2.0-only
/*
 * The findings of a recording and their lines, as every renderer sees them. The lists are cheap;
 * what needs debug information or another pass over the file comes on demand, into the caller's
 * arena. Strings are raw text from the recording, NULL where unknown: renderers escape them. One
 * thread.
 */
#pragma once

#include <stdbool.h>

#include "util/base/arena.h"
#include "util/base/id_set.h"
#include "util/base/notes.h"
#include "util/view/counts.h"
#include "util/view/line_data.h"
#include "util/view/sample_source.h"

enum verdict {
	VERDICT_NONE, /* nobody contends: listed only with --show-all */
	VERDICT_FALSE_SHARING,
	VERDICT_TRUE_SHARING,
	VERDICT_MIXED,
	VERDICT_UNCLEAR,
};

enum evidence {
	EVIDENCE_NONE,
	EVIDENCE_HARDWARE,
	EVIDENCE_INFERRED,
	EVIDENCE_WATCHPOINT,
};

/* The words of the JSON output; NULL for the NONE values. */
const char *verdict_name(enum verdict verdict);
const char *evidence_name(enum evidence evidence);

static inline bool verdict_has_false_sharing(enum verdict verdict)
{
	return verdict == VERDICT_FALSE_SHARING || verdict == VERDICT_MIXED;
}

/* Of one cache line, or summed over those of a finding. */
struct line_summary {
	uint64_t address;
	enum verdict verdict;
	enum evidence evidence;
	uint64_t samples;
	double share; /* of all the recording's samples, 0 to 1; from the timer, of its time */
	uint64_t support; /* for the verdict: snoops, samples paired in time, or watchpoint hits */
	uint64_t contended; /* samples that fell on it while another CPU was using it, if all
			       weighed the same */
	double contended_share;
	uint64_t from_ns, until_ns; /* of the contention; meaningless if the run has no duration */
	bool is_untimed; /* the verdict had to go by who used which bytes at any time */
	size_t finding; /* its number, from 1; 0 if the line belongs to none */
	uint64_t same_node_snoops; /* that count as remote, but came from another core complex */
	uint64_t cycles; /* latency of the contended accesses, weighted by the period */
	uint32_t thread_count, cpu_count;
	struct access_counts counts;
};

/* One cause of contention, however many lines it covers. */
struct finding {
	const char *key; /* the same in every run, build and host: "false-sharing:worker_stats" */
	const struct line_summary *total; /* with the address of its first line */
	const size_t *lines; /* positions in findings.lines, most contended first */
	size_t line_count;
};

/* Why false sharing could have gone unseen. */
enum doubt {
	DOUBT_TOO_SHORT = 1 << 0,
	DOUBT_NOT_AT_ONCE = 1 << 1, /* the threads did not run together */
	DOUBT_FEW_ADDRESSES = 1 << 2,
	DOUBT_UNDECODABLE = 1 << 3,
	DOUBT_CANNOT_INFER = 1 << 4, /* without stores or times, only snoops show contention */
	DOUBT_UNCLEAR = 1 << 5,
};

enum size_origin {
	SIZE_FROM_SAMPLE,
	SIZE_FROM_INSTRUCTION,
	SIZE_FROM_MEMBER,
	SIZE_ASSUMED, /* taken to end before the next sampled offset */
};

struct thread_use {
	int32_t pid, tid;
	const char *comm;
	uint64_t samples;
	bool reads, writes; /* also from evidence that is no sample */
};

/* The innermost frame of an access, inlined or not, that is the program's own code. */
struct own_frame {
	const char *module; /* NULL if no such frame is known */
	uint64_t module_offset;
	const char *symbol, *srcline;
	const char *path; /* of the source, in full */
	unsigned line;
	bool is_caller; /* the access itself is in a library's function, which this led to */
};

/* One instruction's use of one range of the line; in a library, for one caller in own code. */
struct line_access {
	uint32_t offset, size;
	enum size_origin size_origin;
	uint64_t ip;
	const char *data; /* "worker_stats[0].hits" */
	const char *symbol;
	const char *inlined; /* the innermost function, where that was inlined into @symbol */
	const char *srcline; /* "server.c:88" */
	const char *module, *build_id;
	uint64_t module_offset;
	struct own_frame own;
	uint64_t loads, stores, locked, contended; /* samples */
	uint64_t ticks; /* the loads and stores, but one from a window counts for its gap too */
	uint64_t sightings; /* evidence that carries no time */
	bool reads, writes;
	bool truly_shared; /* CPUs meet on these very bytes, and one of them writes */
	const struct thread_use *threads; /* by tid */
	size_t thread_count;
};

struct line_detail {
	struct id_list tids, cpus, nodes;
	struct line_access *accesses; /* by offset, then most samples first */
	size_t access_count;
	struct line_data data;
	const char *advice; /* for its whole finding */
	const char *neighbour; /* a sentence, if the other line of the 128-byte pair is contended */
};

struct latency_summary {
	uint64_t samples; /* 0 if the source has no latencies */
	uint32_t p50, p90, p99, max; /* cycles */
};

/* Who calls an access: the root is the access's own function. */
struct caller {
	const char *symbol, *srcline;
	uint64_t samples;
	const struct caller *callers; /* most ticks first */
	size_t caller_count;
	uint64_t ticks; /* as of an access; shares are of these */
};

/* A source line or an instruction near an access. */
struct excerpt_row {
	uint64_t position; /* line number or address */
	const char *text;
	uint64_t samples; /* of this cache line */
	bool is_access;
};

struct excerpt {
	const char *title; /* the file or function; without rows, why there are none */
	const struct excerpt_row *rows;
	size_t row_count;
};

/* A function that writes, and one in another thread that uses the same lines. */
struct function_pair {
	const char *writer, *reader;
	uint64_t samples;
	const size_t *lines; /* positions in findings.lines */
	size_t line_count;
};

struct function_pairs {
	const struct function_pair *items; /* most samples first */
	size_t count;
};

enum matrix_axis {
	AXIS_THREAD,
	AXIS_CPU,
	AXIS_NODE,
};

/* Estimated: each contended sample is split among the line's other users, by their writes. */
struct contention_matrix {
	struct id_list ids; /* the most involved, at most 64 */
	size_t left_out;
	const double *cells; /* [sufferer * ids.count + cause], in samples */
};

enum {
	HISTORY_SLOTS = 240
};

/* Samples over time, in equal slots. */
struct contention_history {
	uint64_t first_ns, last_ns; /* equal if the samples have no times */
	uint64_t all[HISTORY_SLOTS];
	uint64_t contended[HISTORY_SLOTS]; /* on the lines of findings */
	size_t finding_count; /* the first of findings.list have a history of their own */
	uint64_t (*findings)[HISTORY_SLOTS];
};

/* @line is a position in findings.lines, @access one in that line's accesses. */
struct findings_queries {
	void (*detail)(void *context, size_t line, struct arena *arena, struct line_detail *out);
	struct latency_summary (*latency)(void *context, size_t line);
	/* NULL without call chains. */
	const struct caller *(*callers)(void *context, size_t line, size_t access,
					struct arena *arena);
	struct excerpt (*source)(void *context, size_t line, size_t access, struct arena *arena);
	struct excerpt (*assembly)(void *context, size_t line, size_t access, struct arena *arena);
	struct function_pairs (*pairs)(void *context, struct arena *arena);
	struct contention_matrix (*matrix)(void *context, enum matrix_axis axis,
					   struct arena *arena);
	const struct contention_history *(*history)(void *context, struct arena *arena);
};

struct findings {
	const char *file, *host;
	enum sample_source source;
	const char *ranking; /* what orders the findings and lines, in words */
	uint32_t line_size;
	bool has_latency, has_call_chains;
	struct access_counts summary;
	const struct line_summary *lines; /* most contended first */
	size_t line_count;
	/* The findings, most contended first. With --show-all, each other line follows, with no
	 * key. */
	const struct finding *list;
	size_t finding_count, list_count;
	uint64_t first_ns, duration_ns; /* of the run; 0 if the samples have no times */
	const char *why_empty; /* without findings: the reason */
	unsigned doubts; /* enum doubt; the report is conclusive if there are none */
	const char *why_inconclusive; /* sentences with each doubt and what to do, or NULL */
	struct notes *notes; /* queries may add to them, so show them last */
	const struct findings_queries *queries;
	void *context;
};

/* The finding of the line at @line, or NULL. */
static inline const struct finding *findings_of_line(const struct findings *findings, size_t line)
{
	size_t number = findings->lines[line].finding;

	return number ? &findings->list[number - 1] : NULL;
}
