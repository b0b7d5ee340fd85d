// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/heap/collector.h"

#include <errno.h>
#include <signal.h>

enum {
	REAP_INTERVAL_NS = 250 * 1000 * 1000
};

static struct inbox_event *slot_of(struct reordering *reordering, const struct heap_event *event)
{
	return &reordering->out_of_order[hash_top_bits(event->address, REORDER_SLOTS)];
}

/* @event frees a block that is not live, or allocates one that is. */
static void note_out_of_order(struct reordering *reordering, const struct inbox_event *event)
{
	*slot_of(reordering, &event->event) = *event;
	reordering->until_ns = event->event.time_ns + REORDER_NS;
}

/* Whether a noted event overtook @event, which is then out of date and must be skipped. */
static bool was_overtaken(struct reordering *reordering, const struct inbox_event *event)
{
	const struct heap_event *late = &event->event;

	if (late->time_ns > reordering->until_ns)
		return false;
	struct inbox_event *early = slot_of(reordering, late);

	if (early->event.address != late->address || early->event.image != late->image)
		return false;
	early->event.image = 0;
	return early->ring != event->ring && early->event.operation != late->operation &&
	       late->time_ns <= early->event.time_ns + REORDER_NS;
}

static void begin_image(struct collector *collector, const struct heap_event *event)
{
	struct block_image image = {
		.pid = event->address & INT32_MAX,
		.from_ns = event->time_ns,
		.inherits_until_ns = event->operation == HEAP_FORKED ? BLOCK_NEVER_FREED : 0,
	};
	uint64_t key = event->image;

	if (event->operation == HEAP_EXECUTED)
		HASH_FOR_EACH(earlier, &collector->images, struct tracked_image)
			if (earlier->pid == image.pid)
				ledger_end_image(&collector->ledger, earlier->number,
						 event->time_ns);
	*HASH_INSERT(&collector->images, struct tracked_image, &key) =
		(struct tracked_image){ key, ledger_begin_image(&collector->ledger, image),
					image.pid };
}

/* Returns whether it came in order. */
static bool allocate(struct collector *collector, const struct tracked_image *image,
		     const struct heap_event *event, const uint64_t *returns)
{
	if (!event->depth || event->kind > BLOCK_MMAP || event->size >= INT64_MAX)
		return true;
	uint64_t last_needed = event->suffices ?
				       0 :
				       hot_callers_count(&collector->callers, image->pid,
							 event->image, returns, event->depth);

	if (last_needed)
		inbox_accept_caller(&collector->inbox, event->image, last_needed);
	uint32_t site =
		block_store_site(&collector->ledger.store, event->kind, returns, event->depth);

	return ledger_allocate(&collector->ledger,
			       (struct heap_block){ event->address, event->size, event->time_ns,
						    .image = image->number, .site = site });
}

static const struct tracked_image *image_of(const struct collector *collector,
					    const struct heap_event *event)
{
	return HASH_FIND(&collector->images, struct tracked_image, &(uint64_t){ event->image });
}

static void take_block_event(struct collector *collector, const struct tracked_image *image,
			     const struct inbox_event *taken)
{
	const struct heap_event *event = &taken->event;

	if (was_overtaken(&collector->reordering, taken))
		return;
	bool in_order = event->operation == HEAP_ALLOCATED ?
				allocate(collector, image, event, taken->returns) :
				ledger_free(&collector->ledger, image->number, event->address,
					    event->time_ns);

	if (!in_order)
		note_out_of_order(&collector->reordering, taken);
}

static void take_event(struct collector *collector, const struct tracked_image *image,
		       const struct inbox_event *taken)
{
	const struct heap_event *event = &taken->event;

	if (!image && event->operation <= HEAP_FORKED)
		begin_image(collector, event);
	else if (image && (event->operation == HEAP_ALLOCATED || event->operation == HEAP_FREED))
		take_block_event(collector, image, taken);
	else if (image && event->operation == HEAP_UNMAPPED)
		ledger_unmap(&collector->ledger, image->number, event->address,
			     MIN(event->size, (uint64_t)INT64_MAX), event->time_ns);
}

static void take_events(void *context, const struct inbox_event *events, size_t count)
{
	struct collector *collector = context;
	const struct tracked_image *image = image_of(collector, &events->event);
	uint64_t starts[INBOX_BATCH] = { 0 };

	for (size_t i = 0; i < count; i++)
		starts[i] = events[i].event.address;
	if (image)
		ledger_prefetch(&collector->ledger, image->number, starts, count);
	for (size_t i = 0; i < count; i++) {
		if (!image || image->key != events[i].event.image)
			image = image_of(collector, &events[i].event);
		take_event(collector, image, &events[i]);
	}
}

/* Exited processes are found before the drain and ended after it, so their last events count. */
static void drain_and_reap(struct collector *collector)
{
	struct hash_table alive = { 0 };

	HASH_FOR_EACH(image, &collector->images, struct tracked_image)
		image->exited = kill(image->pid, 0) && errno == ESRCH;
	inbox_drain(&collector->inbox, take_events, collector);
	HASH_FOR_EACH(image, &collector->images, struct tracked_image) {
		if (!image->exited) {
			*HASH_INSERT(&alive, struct tracked_image, &image->key) = *image;
			continue;
		}
		channel_release_rings(collector->inbox.channel, collector->inbox.ring_count,
				      image->pid);
		ledger_end_image(&collector->ledger, image->number, channel_now_ns());
	}
	hash_table_fini(&collector->images);
	collector->images = alive;
}

static void *collect(void *context)
{
	struct collector *collector = context;
	uint64_t next_reap_ns = 0;

	while (!collector->stopping) {
		inbox_wait(&collector->inbox);
		if (channel_now_ns() < next_reap_ns) {
			inbox_drain(&collector->inbox, take_events, collector);
			continue;
		}
		drain_and_reap(collector);
		next_reap_ns = channel_now_ns() + REAP_INTERVAL_NS;
	}
	return NULL;
}

bool collector_start(struct collector *collector, struct error *err)
{
	sigset_t all, before;

	if (collector->started)
		return true;
	collector->stopping = false;
	/* Signals are for the thread that runs the recording. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int failure = pthread_create(&collector->thread, NULL, collect, collector);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	collector->started = !failure;
	return !failure || error_system(err, failure, "cannot start a thread for --heap");
}

static void stop(struct collector *collector)
{
	if (!collector->started)
		return;
	collector->stopping = true;
	inbox_wake(&collector->inbox);
	pthread_join(collector->thread, NULL);
	collector->started = false;
}

void collector_end_part(struct collector *collector, struct block_table *table,
			uint64_t next_from_ns)
{
	stop(collector);
	drain_and_reap(collector);
	ledger_end_part(&collector->ledger, table, next_from_ns);
	table->cut_off_ns = collector->inbox.channel->closed_ns;
}

void collector_finish(struct collector *collector, struct block_table *table)
{
	stop(collector);
	inbox_drain(&collector->inbox, take_events, collector);
	ledger_close(&collector->ledger, table);
	table->cut_off_ns = collector->inbox.channel->closed_ns;
}

void collector_fini(struct collector *collector)
{
	stop(collector);
	inbox_fini(&collector->inbox);
	ledger_fini(&collector->ledger);
	hot_callers_fini(&collector->callers);
	hash_table_fini(&collector->images);
}
