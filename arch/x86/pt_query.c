// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/pt_query.h"

#include <intel-pt.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/alloc.h"
#include "util/symbol/store/loaded_library.h"

struct pt_library {
	void *handle;
	struct pt_config config;
	__typeof__(pt_qry_alloc_decoder) *alloc;
	__typeof__(pt_qry_free_decoder) *free;
	__typeof__(pt_qry_sync_set) *sync;
	__typeof__(pt_qry_event) *event;
	__typeof__(pt_qry_cond_branch) *taken;
	__typeof__(pt_qry_indirect_branch) *target;
	__typeof__(pt_qry_time) *time;
	__typeof__(pt_qry_get_offset) *offset;
};

/* "GenuineIntel,6,85,4". The library knows no errata of a model that is newer than itself. */
static void learn_errata(struct pt_library *library, const char *cpuid)
{
	static const char vendor[] = "GenuineIntel,";
	struct pt_cpu *cpu = &library->config.cpu;
	char *end;

	if (!cpuid || strncmp(cpuid, vendor, strlen(vendor)) != 0)
		return;
	cpu->vendor = pcv_intel;
	cpu->family = strtoul(cpuid + strlen(vendor), &end, 10);
	cpu->model = strtoul(end + (*end == ','), &end, 10);
	cpu->stepping = strtoul(end + (*end == ','), &end, 10);
	LIBRARY_FUNCTION(library->handle, pt_cpu_errata)(&library->config.errata, cpu);
}

struct pt_library *pt_library_open(const struct pt_rates *rates, const char *cpuid,
				   struct error *err)
{
	void *handle = dlopen("libipt.so.2", RTLD_LAZY);

	if (!handle) {
		error_set(err, "it needs libipt (libipt2 on Debian): %s", dlerror());
		return NULL;
	}
	struct pt_library *library = xmalloc(sizeof(*library));

	*library = (struct pt_library){
		.handle = handle,
		.config = { .size = sizeof(struct pt_config),
			    .cpuid_0x15_eax = rates->crystal_ticks,
			    .cpuid_0x15_ebx = rates->tsc_ticks,
			    .mtc_freq = rates->mtc_shift,
			    .nom_freq = rates->tsc_ratio },
		.alloc = LIBRARY_FUNCTION(handle, pt_qry_alloc_decoder),
		.free = LIBRARY_FUNCTION(handle, pt_qry_free_decoder),
		.sync = LIBRARY_FUNCTION(handle, pt_qry_sync_set),
		.event = LIBRARY_FUNCTION(handle, pt_qry_event),
		.taken = LIBRARY_FUNCTION(handle, pt_qry_cond_branch),
		.target = LIBRARY_FUNCTION(handle, pt_qry_indirect_branch),
		.time = LIBRARY_FUNCTION(handle, pt_qry_time),
		.offset = LIBRARY_FUNCTION(handle, pt_qry_get_offset),
	};
	learn_errata(library, cpuid);
	return library;
}

void pt_library_close(struct pt_library *library)
{
	if (library)
		dlclose(library->handle);
	free(library);
}

static enum pt_answer take_status(struct pt_query *query, int status)
{
	if (status < 0) {
		query->next = PT_NEXT_END;
		return PT_BAD_PACKET;
	}
	if (status & pts_event_pending)
		query->next = PT_NEXT_EVENT;
	else
		query->next = status & pts_eos ? PT_NEXT_END : PT_NEXT_BRANCH;
	return PT_ANSWERED;
}

enum pt_answer pt_query_start(struct pt_query *query, uint8_t *bytes, size_t size,
			      struct pt_flow_event *event)
{
	struct pt_config config = query->library->config;
	uint64_t ip = 0;

	pt_query_fini(query);
	config.begin = bytes;
	config.end = bytes + size;
	query->decoder = alloc_checked(query->library->alloc(&config));
	int status = query->library->sync(query->decoder, &ip, 0);

	*event = (struct pt_flow_event){ PT_EVENT_SYNC,
					 .from = status & pts_ip_suppressed ? 0 : ip };
	return take_status(query, status);
}

static unsigned bits_of(enum pt_exec_mode mode)
{
	if (mode == ptem_16bit)
		return 16;
	return mode == ptem_32bit ? 32 : 64;
}

static struct pt_flow_event translate(const struct pt_event *event)
{
	const uint64_t shown = event->ip_suppressed ? 0 : UINT64_MAX;
	const __typeof__(event->variant) *as = &event->variant;

	switch (event->type) {
	case ptev_enabled:
		return (struct pt_flow_event){ PT_EVENT_ENABLE, .to = as->enabled.ip };
	case ptev_disabled:
		return (struct pt_flow_event){ PT_EVENT_DISABLE, .to = as->disabled.ip & shown };
	case ptev_async_disabled:
		return (struct pt_flow_event){ PT_EVENT_ASYNC_DISABLE,
					       .from = as->async_disabled.at,
					       .to = as->async_disabled.ip & shown };
	case ptev_async_branch:
		return (struct pt_flow_event){ PT_EVENT_INTERRUPT, .from = as->async_branch.from,
					       .to = as->async_branch.to & shown };
	case ptev_overflow:
		return (struct pt_flow_event){ PT_EVENT_OVERFLOW, .to = as->overflow.ip & shown };
	case ptev_stop:
		return (struct pt_flow_event){ PT_EVENT_STOP };
	case ptev_exec_mode:
		return (struct pt_flow_event){ PT_EVENT_MODE, bits_of(as->exec_mode.mode),
					       .to = as->exec_mode.ip & shown };
	case ptev_tsx:
		return (struct pt_flow_event){ PT_EVENT_TRANSACTION,
					       as->tsx.aborted ? PT_TRANSACTION_ABORTED :
								 as->tsx.speculative,
					       .from = as->tsx.ip & shown };
	case ptev_paging:
		return (struct pt_flow_event){ PT_EVENT_GUEST, as->paging.non_root };
	case ptev_async_paging:
		return (struct pt_flow_event){ PT_EVENT_GUEST, as->async_paging.non_root };
	case ptev_exstop:
		return (struct pt_flow_event){ PT_EVENT_EXSTOP };
	default:
		return (struct pt_flow_event){ PT_EVENT_OTHER };
	}
}

enum pt_answer pt_query_event(struct pt_query *query, struct pt_flow_event *event)
{
	struct pt_event found;
	int status = query->library->event(query->decoder, &found, sizeof(found));

	if (status >= 0) {
		*event = translate(&found);
		event->is_status = found.status_update;
		event->tsc = found.has_tsc ? found.tsc : 0;
	}
	return take_status(query, status);
}

enum pt_answer pt_query_taken(struct pt_query *query, bool *taken)
{
	int outcome = 0, status = query->library->taken(query->decoder, &outcome);

	*taken = outcome;
	return status == -pte_bad_query ? PT_OTHER_KIND : take_status(query, status);
}

enum pt_answer pt_query_target(struct pt_query *query, uint64_t *target)
{
	int status = query->library->target(query->decoder, target);

	if (status & pts_ip_suppressed)
		*target = 0;
	return status == -pte_bad_query ? PT_OTHER_KIND : take_status(query, status);
}

uint64_t pt_query_tsc(const struct pt_query *query)
{
	uint64_t tsc;

	return query->library->time(query->decoder, &tsc, NULL, NULL) < 0 ? 0 : tsc;
}

size_t pt_query_offset(const struct pt_query *query)
{
	uint64_t offset = 0;

	query->library->offset(query->decoder, &offset);
	return offset;
}

void pt_query_fini(struct pt_query *query)
{
	if (query->decoder)
		query->library->free(query->decoder);
	query->decoder = NULL;
}
