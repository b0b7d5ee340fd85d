// SPDX-License-Identifier: GPL-2.0-only
#include "ui/time/lock_report.h"

#include <inttypes.h>
#include <string.h>

#include "ui/format/csv.h"
#include "ui/format/phrases.h"
#include "ui/format/profile_json.h"
#include "ui/format/table_json.h"

enum {
	SHOWN_SITES = 5,
	FEW_POLLS = 10,
};

static const char *holder_remark(const struct code_site *site, struct arena *arena)
{
	if (site->approximate)
		return "briefly; from nearby samples";
	if (!site->inside)
		return site->asleep ? "asleep" : "";
	return arena_printf(arena, "%sin %s", site->asleep ? "asleep " : "", site->inside);
}

static void add_sites(struct document *document, const char *role, struct code_sites sites)
{
	for (size_t i = 0; i < MIN(sites.count, SHOWN_SITES); i++) {
		const struct code_site *site = &sites.items[i];

		document_row(document,
			     (struct cell[]){ cell_text(i ? "" : role),
					      cell_text(words_share(&document->arena, site->share)),
					      cell_text(site->symbol),
					      cell_text(site->srcline ? site->srcline : ""),
					      cell_text(holder_remark(site, &document->arena)) });
	}
}

static void add_lock(struct document *document, const struct waited_lock *lock, size_t number)
{
	static const struct column columns[] = {
		{ .title = "", .left_aligned = true },
		{ .title = "Of the wait" },
		{ .title = "Function", .left_aligned = true },
		{ .title = "Source", .left_aligned = true },
		{ .title = "", .left_aligned = true },
	};
	struct arena *arena = &document->arena;
	const char *name =
		lock->data ? lock->data : arena_printf(arena, "0x%" PRIx64, lock->address);

	document_heading(document, STYLE_DATA, arena_printf(arena, "%zu. %s", number, name),
			 arena_printf(arena, "%s, %s waited %s%s", lock->kind,
				      words_count(arena, lock->waiting_threads, "thread"),
				      lock->polls < FEW_POLLS ? "roughly " : "",
				      words_duration(arena, 1e9 * lock->wait_seconds)));
	if (lock->alloc_site && !strstr(name, lock->alloc_site))
		document_paragraph(
			document, NULL,
			arena_printf(arena, "In the block allocated at %s.", lock->alloc_site));
	document_table(document, columns, COUNT_OF(columns));
	add_sites(document, "waiter", lock->waiters);
	add_sites(document, "holder", lock->holders);
	if (lock->why_no_holder)
		document_paragraph(document, lock->holders.count ? "Other holders: " : "Holder: ",
				   lock->why_no_holder);
}

static bool any_lacks_a_name(const struct lock_view *view, size_t top)
{
	for (size_t i = 0; i < MIN(view->lock_count, top); i++)
		if (!view->locks[i].data)
			return true;
	return false;
}

void lock_report_compose(struct document *document, const struct lock_view *view, size_t top)
{
	struct arena *arena = &document->arena;

	if (!view->lock_count) {
		document_heading(document, STYLE_STRONG,
				 view->measured ? "No thread was seen sleeping on a lock." :
						  "This recording cannot show lock waits.",
				 NULL);
		if (view->measured)
			document_paragraph(
				document, NULL,
				"A thread that spins on a lock is running: 'memprof c2c report' shows that as true sharing.");
		return;
	}
	document_heading(
		document, STYLE_STRONG,
		arena_printf(arena, "Threads slept on %s",
			     words_count(arena, view->lock_count, "lock")),
		arena_printf(arena, "for %s, %s of their working time",
			     words_duration(arena, 1e9 * view->wait_seconds),
			     words_share(arena, view->wait_seconds / view->working_seconds)));
	if (any_lacks_a_name(view, top))
		document_paragraph(
			document, NULL,
			"A lock on the heap is named by its allocation site if you record with --heap.");
	for (size_t i = 0; i < MIN(view->lock_count, top); i++)
		add_lock(document, &view->locks[i], i + 1);
	if (view->lock_count > top)
		document_heading(
			document, STYLE_PLAIN,
			arena_printf(arena, "Not shown: %s.",
				     words_count(arena, view->lock_count - top, "more lock")),
			"--top all lists them.");
}

static void write_sites(struct json *json, const char *key, struct code_sites sites,
			bool are_holders)
{
	json_begin_array(json, key);
	for (const struct code_site *site = sites.items; site < sites.items + sites.count; site++) {
		json_begin_object(json, NULL);
		json_string(json, "symbol", site->symbol);
		json_string(json, "srcline", site->srcline);
		json_double(json, "share", site->share);
		if (are_holders) {
			json_string(json, "inside", site->inside);
			json_bool(json, "asleep", site->asleep);
			json_bool(json, "approximate", site->approximate);
		}
		json_end_object(json);
	}
	json_end_array(json);
}

void lock_report_write_json(FILE *out, const struct lock_view *view, size_t top)
{
	struct json json = { out };

	json_begin_report(&json, view->origin.file, view->origin.host, view->origin.source);
	json_bool(&json, "measured", view->measured);
	json_begin_array(&json, "locks");
	for (size_t i = 0; i < MIN(view->lock_count, top); i++) {
		const struct waited_lock *lock = &view->locks[i];

		json_break(&json);
		json_begin_object(&json, NULL);
		json_string(&json, "data", lock->data);
		json_string(&json, "kind", lock->kind);
		json_string(&json, "alloc_site", lock->alloc_site);
		json_i64(&json, "pid", lock->pid);
		json_hex(&json, "address", lock->address);
		json_double(&json, "wait_seconds", lock->wait_seconds);
		json_u64(&json, "polls", lock->polls);
		json_u64(&json, "waiting_threads", lock->waiting_threads);
		write_sites(&json, "waiters", lock->waiters, false);
		write_sites(&json, "holders", lock->holders, true);
		json_string(&json, "why_no_holder", lock->why_no_holder);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_notes(&json, view->origin.notes);
	json_end_object(&json);
}

static void write_rows(struct csv *csv, const struct waited_lock *lock, size_t number,
		       const char *role, struct code_sites sites)
{
	for (const struct code_site *site = sites.items; site < sites.items + sites.count; site++) {
		const struct cell cells[] = {
			cell_count(number),	  cell_text(lock->data),
			cell_text(lock->kind),	  cell_count(lock->pid),
			cell_hex(lock->address),  cell_mean(lock->wait_seconds),
			cell_text(role),	  cell_text(site->symbol),
			cell_text(site->srcline), cell_share(site->share)
		};

		csv_row(csv, cells, COUNT_OF(cells));
	}
}

void lock_report_write_csv(FILE *out, const struct lock_view *view, size_t top)
{
	struct csv csv = { out };

	fputs("lock,data,kind,pid,address,wait_seconds,role,symbol,srcline,share\n", out);
	for (size_t i = 0; i < MIN(view->lock_count, top); i++) {
		write_rows(&csv, &view->locks[i], i + 1, "waiter", view->locks[i].waiters);
		write_rows(&csv, &view->locks[i], i + 1, "holder", view->locks[i].holders);
	}
}
