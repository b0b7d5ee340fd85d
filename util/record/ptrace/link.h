// SPDX-License-Identifier: GPL-2.0-only
/*
 * The messages between the recorder and the tracer, over a stream socket. Neither side ever blocks
 * on the other. Both are the same program, so structs travel as they are. When the recorder closes
 * its end, or dies, the tracer leaves.
 */
#pragma once

#include "util/base/buffer.h"
#include "util/base/cursor.h"

enum link_message {
	/* To the tracer. */
	LINK_ATTACH, /* int32_t: processes, or with --tid, threads */
	LINK_SAMPLE, /* bool: whether to */
	LINK_WATCH, /* struct watch, for each thread of a burst */
	/* To the recorder. */
	LINK_ATTACHED, /* struct attach_result */
	LINK_RECORDS, /* perf records */
	LINK_HITS, /* perf records, of the burst that is under way */
	LINK_BURST_OVER, /* struct burst_result */
	LINK_PROGRESS, /* struct tracer_progress */
	LINK_WARNING, /* a sentence, with its NUL */
};

struct attach_result {
	int errnum; /* 0 if anything at all is being traced */
	int32_t tid; /* that was refused */
};

struct tracer_progress {
	uint64_t horizon_ns; /* no record from before this is still to come */
	uint64_t watched_ns; /* the CPU time of the threads, while sampling was on */
	uint64_t stops; /* for a sample, also those that found the thread in the kernel */
	uint64_t lost; /* samples, because the recorder did not read */
	uint64_t own_ns; /* the tracer's CPU time */
	bool last;
};

/* Set @fd and zero the rest. */
struct link {
	int fd;
	struct buffer in, out;
	size_t sent; /* of @out */
	bool closed; /* the other side will send no more */
};

/* Queues a message until the next flush. */
void link_add(struct link *link, enum link_message kind, const void *bytes, size_t size);

/* Sends as much as the socket takes. What a side that has gone would have got is dropped. */
void link_flush(struct link *link);

static inline size_t link_backlog(const struct link *link)
{
	return link->out.size - link->sent;
}

/* @body lasts for the call, and has any alignment. */
typedef void link_reader(void *context, enum link_message kind, struct cursor body);

/* Hands over each whole message that has arrived. */
void link_receive(struct link *link, link_reader *take, void *context);

/* Takes the next struct of a message. False if there is none left. */
bool link_take(struct cursor *body, void *item, size_t size);

void link_fini(struct link *link);
