// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each access counts for the member that it touches, in the outermost struct and in every struct
 * nested there. Two members are rivals on either of two grounds:
 *
 * - One thread wrote one, and within moments another thread used the other, in the same object.
 *   Threads that each work on their own element of an array therefore make no rivals.
 * - Different threads wrote them throughout, as a producer and a consumer do. In a large array two
 *   samples seldom meet in one object, so the first rule would miss that.
 */
#include "util/analysis/layout/type_heat.h"

#include "util/analysis/layout/member_order.h"
#include "util/analysis/mem/key.h"
#include "util/analysis/report_origin.h"
#include "util/base/clock.h"
#include "util/base/scoped.h"
#include "util/base/suggest.h"
#include "util/sample/scan.h"

enum {
	MOMENT_NS = 5 * NS_PER_MS,
	LEAST_MEETINGS = 3,
	LEAST_STORES = 5,
	HOT_DIVISOR = 50, /* a hot member has this part of the accesses of the hottest, or more */
	LISTED_DIVISOR = 500,
	LEAST_LISTED = 20,
	RECENT_OBJECTS = 1 << 14,
	MAX_KNOWN_PLACES = 1 << 18,
	MAX_NESTING = 16,
};

struct member_heat {
	uint64_t loads, stores;
	uint64_t first_store_ns, last_store_ns;
	struct id_set threads, writers;
	bool has_rival;
};

struct type_heat {
	const struct data_type *type;
	struct member_heat *members;
	uint64_t samples, accesses;
	bool is_outermost; /* for some access */
	struct hash_table meetings;
};

/* How often two threads met in one object, at these members, and one of them wrote. */
struct meeting {
	struct {
		uint32_t lower, higher;
	} key;
	uint64_t count;
};

struct recent_access {
	const struct type_heat *heat;
	uint64_t object, time_ns;
	uint32_t owner, member;
	int32_t tid;
	bool writes;
};

struct heat_entry {
	uint64_t key; /* the type's address in one table; in the other, a hash of its name, size and
		       * place
		       */
	struct type_heat *heat;
};

/* Looking up a type is slow, and depends only on these. */
struct known_place {
	struct {
		const struct mapping *code, *data;
		uint64_t ip, allocator, offset;
	} key;
	const struct data_type *type;
	uint64_t offset;
};

struct heat_scan {
	const struct layout_request *request;
	bool has_allocations;
	struct hash_table places, by_address, by_name;
	struct recent_access *recent;
	uint64_t samples;
	uint64_t timer_ns; /* of a software sampler; else 0 */
	uint64_t weight; /* of the latest measured sample, and so of the evidence that follows it */
	struct arena arena;
};

static void heat_scan_fini(struct heat_scan *scan)
{
	HASH_FOR_EACH(entry, &scan->by_name, struct heat_entry) {
		for (size_t i = 0; i < entry->heat->type->member_count; i++) {
			id_set_fini(&entry->heat->members[i].threads);
			id_set_fini(&entry->heat->members[i].writers);
		}
		hash_table_fini(&entry->heat->meetings);
	}
	hash_table_fini(&scan->places);
	hash_table_fini(&scan->by_address);
	hash_table_fini(&scan->by_name);
	free(scan->recent);
	arena_fini(&scan->arena);
}

/* Every compilation unit has its own copy of a type, and all share one entry. */
static struct type_heat *heat_of(struct heat_scan *scan, const struct data_type *type)
{
	uint64_t key = (uintptr_t)type;
	struct heat_entry *copy = HASH_INSERT(&scan->by_address, struct heat_entry, &key);

	if (copy->heat)
		return copy->heat;
	key = hash_mix(hash_mix(hash_bytes(type->name, strlen(type->name)), type->size),
		       type->member_count);
	key = hash_mix(key, type->declared_at ?
				    hash_bytes(type->declared_at, strlen(type->declared_at)) :
				    0);
	struct heat_entry *named = HASH_INSERT(&scan->by_name, struct heat_entry, &key);

	if (!named->heat) {
		named->heat = ARENA_NEW(&scan->arena, struct type_heat, 1);
		named->heat->type = type;
		named->heat->members =
			ARENA_NEW(&scan->arena, struct member_heat, type->member_count);
	}
	return copy->heat = named->heat;
}

static struct known_place find_place(struct heat_scan *scan, const struct mem_sample *sample)
{
	const struct layout_request *request = scan->request;
	struct known_place place = { { sample->code, sample->data, sample->ip } };
	struct allocation block;
	struct typed_offset found;

	if (scan->has_allocations &&
	    ownership_find(naming_ownership(request->naming),
			   is_kernel_address(sample->addr) ? OWNER_KERNEL : sample->owner,
			   sample->addr, sample->time_ns, sample->time_ns, &block)) {
		place.key.allocator =
			hash_mix(hash_words(block.returns, 8 * block.depth), block.size);
		place.key.offset = sample->addr - block.start;
	} else if (mapping_may_hold_symbols(request->recording->machine.timeline, sample->data)) {
		place.key.offset = sample->addr;
	}
	const struct known_place *known = HASH_FIND(&scan->places, struct known_place, &place.key);
	struct access_site site = access_site_of(sample);

	if (known)
		return *known;
	if (naming_type(request->naming, &site, &found)) {
		place.type = found.record;
		place.offset = found.offset;
	}
	if (scan->places.count == MAX_KNOWN_PLACES)
		hash_table_clear(&scan->places);
	return *HASH_INSERT(&scan->places, struct known_place, &place.key) = place;
}

static struct meeting meeting_of(size_t a, size_t b)
{
	return (struct meeting){ { MIN(a, b), MAX(a, b) } };
}

static void note_meeting(struct heat_scan *scan, struct type_heat *heat, struct recent_access now)
{
	struct recent_access *last =
		&scan->recent[hash_top_bits(now.object ^ (uintptr_t)heat, RECENT_OBJECTS)];

	if (last->heat == heat && last->object == now.object && last->owner == now.owner &&
	    last->tid != now.tid && (last->writes || now.writes) &&
	    now.time_ns - last->time_ns <= MOMENT_NS) {
		struct meeting meeting = meeting_of(last->member, now.member);

		HASH_INSERT(&heat->meetings, struct meeting, &meeting.key)->count++;
	}
	*last = now;
}

/* Watchpoints fire in bursts on a few words, so they tell who uses a member, but not how much. */
static void count_member(struct member_heat *member, const struct mem_sample *sample, bool writes,
			 uint64_t weight)
{
	uint64_t counts = sample->role == ROLE_WATCHPOINT ? 0 : weight;

	id_set_add(&member->threads, sample->tid);
	member->loads += writes ? 0 : counts;
	if (!writes)
		return;
	if (!member->writers.ids.count)
		member->first_store_ns = sample->time_ns;
	member->last_store_ns = sample->time_ns;
	member->stores += counts;
	id_set_add(&member->writers, sample->tid);
}

static bool has_layout(const struct data_type *type)
{
	return type && type_is_record(type) && type->member_count && !type->is_library &&
	       !type->is_whole;
}

static void count_access(struct heat_scan *scan, const struct mem_sample *sample,
			 const struct data_type *type, uint64_t offset, unsigned depth)
{
	struct type_heat *heat = heat_of(scan, type);
	bool writes = ((union perf_mem_data_src){ .val = sample->data_src }).mem_op &
		      PERF_MEM_OP_STORE,
	     is_first = true;
	uint64_t end = offset + MAX(sample->size, 1);

	heat->samples += sample->role == ROLE_MEASURED ? scan->weight : 0;
	heat->accesses += sample->role == ROLE_WATCHPOINT ? 0 : scan->weight;
	heat->is_outermost |= !depth;
	for (size_t i = 0; i < type->member_count && type->members[i].offset < end; i++) {
		const struct data_member *member = &type->members[i];
		const struct data_type *inner = type_innermost(member->type);
		bool is_flexible = i + 1 == type->member_count && type_is_open_ended(type);

		if (member->offset + member->size <= offset && !is_flexible)
			continue;
		count_member(&heat->members[i], sample, writes, scan->weight);
		if (is_first)
			note_meeting(scan, heat,
				     (struct recent_access){ heat, sample->addr - offset,
							     sample->time_ns, sample->owner, i,
							     sample->tid, writes });
		is_first = false;
		if (has_layout(inner) && inner->size && member->offset <= offset &&
		    depth < MAX_NESTING && type->kind != TYPE_UNION)
			count_access(scan, sample, inner, (offset - member->offset) % inner->size,
				     depth + 1);
	}
}

static bool consume(void *context, unsigned worker UNUSED, const struct mem_sample *samples,
		    size_t count, struct error *err UNUSED)
{
	struct heat_scan *scan = context;

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		if (sample->role == ROLE_MEASURED &&
		    !recording_counts_event(scan->request->recording, sample->event))
			continue;
		if (sample->role == ROLE_MEASURED) {
			scan->weight = timer_ticks(sample, scan->timer_ns);
			scan->samples += scan->weight;
		}
		struct known_place place =
			sample->addr ? find_place(scan, sample) : (struct known_place){ 0 };

		if (has_layout(place.type))
			count_access(scan, sample, place.type, place.offset, 0);
	}
	return true;
}

/* ---- From counts to the view. */

static bool have_met(const struct type_heat *heat, size_t a, size_t b)
{
	struct meeting wanted = meeting_of(a, b);
	const struct meeting *meeting = HASH_FIND(&heat->meetings, struct meeting, &wanted.key);

	return meeting && meeting->count >= LEAST_MEETINGS;
}

static bool have_separate_writers(const struct member_heat *a, const struct member_heat *b)
{
	if (MIN(a->stores, b->stores) < LEAST_STORES ||
	    MAX(a->first_store_ns, b->first_store_ns) >= MIN(a->last_store_ns, b->last_store_ns))
		return false;
	ARRAY_FOR_EACH(tid, &a->writers.ids)
		if (id_set_has(&b->writers, *tid))
			return false;
	return true;
}

static enum member_relation relation_between(const void *context, size_t a, size_t b)
{
	const struct type_heat *heat = context;

	if (have_met(heat, a, b))
		return have_met(heat, a, a) && have_met(heat, b, b) ? MEMBERS_BOTH_SHARED :
								      MEMBERS_RIVALS;
	return have_separate_writers(&heat->members[a], &heat->members[b]) ? MEMBERS_RIVALS :
									     MEMBERS_INDIFFERENT;
}

static const char *member_name(const struct data_member *member, struct arena *arena)
{
	if (member->name)
		return member->name;
	return member->is_base ? arena_printf(arena, "(base %s)", member->type->name) :
				 "(anonymous)";
}

static const char *caveat_of(const struct data_type *type)
{
	if (type->kind == TYPE_UNION)
		return "The members of a union have no order to change.";
	return type->language == LANGUAGE_RUST ?
		       "Rust orders fields as it likes, unless the type is #[repr(C)]." :
		       NULL;
}

/* A member that is seldom used is still hot if that takes the line from another CPU. */
static struct type_layout describe_type(const struct heat_scan *scan, struct type_heat *heat,
					struct arena *arena)
{
	const struct data_type *type = heat->type;
	struct layout_member *members = ARENA_NEW(arena, struct layout_member, type->member_count);
	struct type_layout layout = { type->name,
				      type->declared_at,
				      caveat_of(type),
				      type->size,
				      (double)heat->samples / (double)MAX(scan->samples, 1),
				      members,
				      type->member_count };
	uint64_t most = 1;

	HASH_FOR_EACH(meeting, &heat->meetings, struct meeting)
		if (meeting->count >= LEAST_MEETINGS)
			heat->members[meeting->key.lower].has_rival =
				heat->members[meeting->key.higher].has_rival = true;
	for (size_t i = 0; i < type->member_count; i++)
		most = MAX(most, heat->members[i].loads + heat->members[i].stores);
	for (size_t i = 0; i < type->member_count; i++) {
		const struct data_member *member = &type->members[i];
		const struct member_heat *use = &heat->members[i];

		members[i] = (struct layout_member){
			member_name(member, arena),
			member->type->name,
			member->offset,
			member->size,
			member->bit_size,
			use->loads,
			use->stores,
			use->threads.ids.count,
			use->writers.ids.count,
			use->has_rival || (use->loads + use->stores) * HOT_DIVISOR >= most
		};
	}
	member_order_find(&layout, type, (struct member_relations){ relation_between, heat },
			  scan->request->recording->machine.line_size, arena);
	return layout;
}

/* "struct app::Queue" is also called "app::Queue" and "Queue". */
static bool is_called(const struct data_type *type, const char *name)
{
	size_t length = strlen(type->name), wanted = strlen(name);

	return wanted <= length && !strcmp(type->name + length - wanted, name) &&
	       (wanted == length || strchr(" :.", type->name[length - wanted - 1]));
}

/* A few samples fall on the loader's types in every run. */
static bool is_worth_listing(const struct heat_scan *scan, const struct type_heat *heat)
{
	return heat->is_outermost &&
	       heat->accesses >= MAX(scan->samples / LISTED_DIVISOR, LEAST_LISTED);
}

static int compare_heat(const void *left, const void *right)
{
	const struct type_heat *a = *(struct type_heat *const *)left,
			       *b = *(struct type_heat *const *)right;

	if (a->samples != b->samples)
		return COMPARE(b->samples, a->samples);
	return a->accesses != b->accesses ? COMPARE(b->accesses, a->accesses) :
					    strcmp(a->type->name, b->type->name);
}

/* Looks in the binaries in which samples fell. */
static struct type_heat *find_unsampled(struct heat_scan *scan)
{
	SCOPED(id_set) searched = { 0 };

	HASH_FOR_EACH(place, &scan->places, struct known_place) {
		const struct mapping *code = place->key.code;

		if (!code || id_set_has(&searched, (int32_t)code->backing->id))
			continue;
		id_set_add(&searched, (int32_t)code->backing->id);
		const struct data_type *type =
			naming_find_type(scan->request->naming, code, scan->request->type);

		if (type && type_is_record(type))
			return heat_of(scan, type);
	}
	return NULL;
}

static bool reject_type(const struct heat_scan *scan, struct error *err)
{
	struct suggestion suggestion = { scan->request->type };

	HASH_FOR_EACH(entry, &scan->by_name, struct heat_entry) {
		const char *name = entry->heat->type->name, *space = strchr(name, ' ');

		suggestion_offer(&suggestion, name);
		suggestion_offer(&suggestion, space ? space + 1 : name);
	}
	error_set(err, "the sampled binaries describe no type '%s'", scan->request->type);
	error_remedy(
		err,
		"'memprof layout' lists the types that have samples; types need a build with -g");
	return suggestion_remedy(&suggestion, "", err);
}

bool layout_view_build(struct layout_view *view, const struct layout_request *request,
		       struct arena *arena, struct error *err)
{
	struct recording *recording = request->recording;
	SCOPED(heat_scan) heats = { request, ownership_load(naming_ownership(request->naming)),
				    .timer_ns = sample_source_timer_ns(&recording->file),
				    .weight = 1,
				    .recent =
					    xcalloc(RECENT_OBJECTS, sizeof(struct recent_access)) };
	struct scan scan = { .stage = "Finding types", .consume = consume, .context = &heats };
	SCOPED_ARRAY ARRAY(struct type_heat *) chosen = { 0 };

	if (!scan_ordered(recording, &scan, err))
		return false;
	HASH_FOR_EACH(entry, &heats.by_name, struct heat_entry)
		if (request->type ? is_called(entry->heat->type, request->type) :
				    is_worth_listing(&heats, entry->heat))
			ARRAY_PUSH(&chosen, entry->heat);
	if (request->type && !chosen.count) {
		struct type_heat *unsampled = find_unsampled(&heats);

		if (!unsampled)
			return reject_type(&heats, err);
		ARRAY_PUSH(&chosen, unsampled);
	}
	ARRAY_SORT(&chosen, compare_heat);
	struct type_layout *types = ARENA_NEW(arena, struct type_layout, chosen.count);

	for (size_t i = 0; i < chosen.count; i++)
		types[i] = describe_type(&heats, chosen.items[i], arena);
	*view = (struct layout_view){ report_origin_of(recording), recording->machine.line_size,
				      types, chosen.count };
	return true;
}
