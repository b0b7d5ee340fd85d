// SPDX-License-Identifier: GPL-2.0-only
/*
 * A kernel with PMUs that the test machine lacks. The linker sends the recorder's system calls
 * here, libperf's among them, and the rings have the real layouts. The file that FAKE_KERNEL names
 * describes the machine and then scripts what happens on it; the script advances while the recorder
 * waits in ppoll(), so every run is the same. tests/support/fake_machine.py writes such files.
 */
#pragma once

#include <linux/perf_event.h>
#include <pthread.h>

#include "util/base/array.h"
#include "util/base/buffer.h"
#include "util/perfdata/sample_record.h"

/* A line of the script: "verb key=number ... path=text". */
struct step {
	char *text;
};

bool step_is(const struct step *step, const char *verb);
/* 0 if the key is missing. */
uint64_t step_number(const struct step *step, const char *key);
/* The rest of the line. */
const char *step_text(const struct step *step, const char *key);

enum driver {
	DRIVER_SOFTWARE,
	DRIVER_SPE,
	DRIVER_INTEL,
	DRIVER_PT,
	DRIVER_IBS,
	DRIVER_POWER,
};

struct fake_ring {
	struct perf_event_mmap_page *page;
	uint8_t *data, *aux;
	size_t data_size, aux_size;
	uint64_t lost; /* not yet reported */
	uint64_t woken_at; /* data_head at the last wake-up */
	uint64_t aux_written; /* by the hardware; aux_head catches up at an interrupt */
	uint64_t aux_flags; /* for the next AUX record */
	bool woken;
};

struct fake_event {
	int fd;
	uint64_t id, lost;
	struct perf_event_attr attr;
	enum driver driver;
	const struct step *pmu; /* the line that describes it, or NULL */
	int32_t tid, cpu;
	struct fake_event *leader; /* itself where it stands alone */
	struct fake_ring *ring; /* its own or another's; NULL until mapped */
	bool owns_ring, enabled, in_cgroup;
};

struct fake_kernel {
	pthread_mutex_t lock; /* held for all of this, because a flood has its own thread */
	ARRAY(struct step) script;
	const struct step *settings; /* the line "kernel ..." */
	size_t next_step;
	ARRAY(struct fake_event *) events;
	uint64_t last_id, now_ns, locked_bytes;
	int32_t target_pid;
	bool stalled; /* the recorder is kept from running */
};

extern struct fake_kernel kernel;

/* script.c. Running returns false when no step is left. */
void script_load(void);
bool script_run_until_wake_up(void);

/* drivers.c: 0, or the errno with which Linux refuses @event. */
int driver_admit(struct fake_event *event);
/* @version is 601 for Linux 6.1. */
bool kernel_is_older_than(uint64_t version);
/* False while the event waits for its turn on a counter that several groups need. */
bool driver_has_counter_for(const struct fake_event *event);

/* rings.c. Mapping returns NULL with errno. */
void *ring_map(struct fake_event *event, size_t size, uint64_t offset);
bool ring_unmap(void *address);
bool ring_any_woke(void);
void ring_put(struct fake_event *event, const struct buffer *record);
/* @bytes are whole records of @record_size, which never straddle the end of the area. */
void ring_put_trace(struct fake_event *event, const uint8_t *bytes, size_t size,
		    size_t record_size);
/* What the driver does when tracing stops, for whatever reason. */
void ring_publish_trace(struct fake_event *event);

/* activity.c: what the steps make the events report. */
bool event_is_running(const struct fake_event *event);
struct record_trailer event_trailer(const struct fake_event *event, int32_t pid, int32_t tid);
void event_put_words(struct fake_event *event, uint32_t type, const uint64_t *words, size_t count);
void activity_exec(const struct step *step);
void activity_task(const struct step *step);
void activity_mmap(const struct step *step);
void activity_loss(const struct step *step);

/* access.c */
void access_perform(const struct step *step);
/* The samples of an IBS event that is enabled as it is mapped, and so meets the recorder. */
void access_sample_recorder(struct fake_event *event);
uint64_t ticks_of(uint64_t time_ns);

/* flood.c: writes a trace at a set rate, in real time. Waiting returns false once it is over. */
void flood_start(const struct step *step);
bool flood_await_wake_up(const struct timespec *timeout);

/* The trace clock runs at 25 MHz. */
enum {
	CLOCK_SHIFT = 10,
	CLOCK_NS_PER_TICK = 40,
	CLOCK_ZERO_NS = 4000,
};
