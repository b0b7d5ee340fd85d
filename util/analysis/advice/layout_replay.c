// SPDX-License-Identifier: GPL-2.0-only
/*
 * Accesses are played in the order of time. A *transfer* is a pair of accesses to a line, by one
 * CPU and then by another within a short window. Transfers between separate bytes, one of them
 * written, are summed by *field*: a place in a type with every array index taken as 0, so that it
 * does not matter where an object lay or which elements were sampled.
 *
 *	CPU 0 writes q.head, CPU 1 writes q.tail, CPU 0 writes q.head and q.sent
 *
 * gives two transfers for (head, tail), one for (tail, sent) and none for (head, sent).
 *
 * A thread that moves to another CPU also makes a transfer between its own fields, but only once
 * in many uses. So a sum is a conflict if it is near the finding's largest; or if it is not tiny,
 * and the two fields meet about as regularly as those of the largest do. Between two busy fields a
 * tiny sum counts too: a timer seldom samples a plain store, however often it runs.
 */
#include "util/analysis/advice/layout_replay.h"

#include <assert.h>

#include "util/analysis/advice/new_layout.h"
#include "util/analysis/naming/line_access.h"
#include "util/base/scoped.h"
#include "util/base/sort.h"

enum {
	MAX_REPLAYED = 1 << 15,
	/* How many earlier accesses to its line an access is compared with. */
	MAX_LOOK_BACK = 32,
	/* The window is this long, or as long as it takes to hold so many transfers. */
	MIN_WINDOW_INSTANTS = 1000000 / ACCESS_INSTANT_NS,
	WANTED_TRANSFERS = 24,
	MIN_TRANSFERS = 3,
	/* Where a language cannot align, an object may start at any multiple of this. */
	START_STEP = 8,
};

static const double heavy_part = 1.0 / 4, tiny_part = 1.0 / 40, regular_part = 1.0 / 5;

struct replayed_field {
	struct field_key {
		uint64_t root; /* the address of the variable's name, else of the type */
		uint64_t offset;
	} key;
	uint64_t uses, writes;
	uint64_t revisits, rewrites; /* transfers on the same bytes; those where both write */
};

/* A byte at which accesses start. */
struct replayed_byte {
	struct line_key recorded;
	uint32_t object, field;
	bool in_finding;
	uint32_t line; /* a number for its line in the layout being played */
};

struct replayed_access {
	uint64_t instant, cpu;
	uint32_t byte;
	uint16_t size;
	bool writes;
};

struct layout_replay {
	uint32_t line_size;
	ARRAY(struct replayed_object) objects; /* the first is for bytes without a name */
	struct hash_table fields;
	ARRAY(struct replayed_byte) bytes; /* by address */
	ARRAY(struct replayed_access) accesses; /* by instant, then CPU, then byte */
	uint64_t window_instants;
	double heaviest, regularity; /* of the finding's heaviest conflict */
};

#define NOT_PLAYED UINT32_MAX

static bool holds(const struct replayed_object *object, struct line_key byte)
{
	return object->object && byte.space == object->start.space &&
	       byte.position - object->start.position < object->size;
}

/* The position in @replay->objects of what an access of @line lies in, which it may add. */
static uint32_t object_of(struct layout_replay *replay, const struct advised_line *line,
			  size_t access)
{
	const struct access_place *place = access_place(line->detail, access);

	if (!place->object)
		return 0;
	bool is_typed = place->type && place->step_count;
	struct replayed_object found = { place->object, place->type, line->key,
					 place->object->size };

	found.start.position += is_typed ? place->steps->parent_offset : place->object->offset;
	if (is_typed && !type_is_open_ended(place->type))
		found.size = place->type->size;
	ARRAY_FOR_EACH(known, &replay->objects)
		if (known->object && !line_key_compare(&known->start, &found.start) &&
		    (known->type && found.type ? type_same(known->type, found.type) :
						 known->type == found.type))
			return known - replay->objects.items;
	ARRAY_PUSH(&replay->objects, found);
	return replay->objects.count - 1;
}

struct replayed_range {
	struct line_key start;
	uint64_t size;
};

/* The line and the structs that reach into it: of an array, only those elements. */
static struct replayed_range range_around(const struct layout_replay *replay, struct line_key line)
{
	int64_t from = 0, to = replay->line_size;

	ARRAY_FOR_EACH(object, &replay->objects) {
		int64_t start = (int64_t)(object->start.position - line.position);

		if (!object->type || object->start.space != line.space ||
		    start >= replay->line_size || start + (int64_t)object->size <= 0)
			continue;
		int64_t reach = object->type->kind == TYPE_ARRAY ?
					type_innermost(object->type)->size :
					object->size;

		reach = MIN(reach, ACCESS_LOG_REACH - replay->line_size);
		from = MIN(from, MAX(start, -reach));
		to = MAX(to, MIN(start + (int64_t)object->size, replay->line_size + reach));
	}
	return (struct replayed_range){ { line.space, line.position + from }, to - from };
}

static void read_touches(const struct advised_line *line, struct timed_accesses *out)
{
	const struct touch *touches = line->touches.items;

	for (size_t i = 0; i < line->touches.count; i++)
		if (touches[i].offset >= 0)
			ARRAY_PUSH(
				&out->list,
				timed_access_of(
					(struct line_key){ line->key.space,
							   line->key.position + touches[i].offset },
					touches[i].time_ns, touches[i].cpu, touches[i].tid,
					touches[i].size, touches[i].writes));
}

/* Touches and the log are thinned differently, so all lines must come from one of them. */
static void read_accesses(const struct layout_replay *replay, const struct advised_line *lines,
			  size_t count, struct access_log *log, struct timed_accesses *out)
{
	bool touches_suffice = true;

	for (size_t i = 0; i < count; i++) {
		touches_suffice &= lines[i].touches.count &&
				   range_around(replay, lines[i].key).size == replay->line_size;
		access_log_expect(log, lines[i].key);
	}
	for (size_t i = 0; i < count; i++) {
		struct replayed_range range = range_around(replay, lines[i].key);

		if (touches_suffice)
			read_touches(&lines[i], out);
		else
			access_log_read(log, range.start, range.size, out);
	}
}

static uint64_t offset_without_indices(const struct data_type *type, uint64_t offset)
{
	struct type_part part = type ? type_part_at(type, offset) : (struct type_part){ 0 };

	if (!part.type)
		return offset;
	return (type->kind == TYPE_ARRAY ? 0 : part.start) +
	       offset_without_indices(part.type, offset - part.start);
}

static struct replayed_field *field_at(const struct layout_replay *replay, uint32_t byte)
{
	return &HASH_ENTRIES(&replay->fields,
			     struct replayed_field)[replay->bytes.items[byte].field];
}

static uint32_t add_field(struct layout_replay *replay, const struct replayed_object *object,
			  struct line_key byte)
{
	struct field_key key = { 0 };

	if (object->object && object->object->name)
		key.root = (uintptr_t)object->object->name;
	else if (object->type)
		key.root = (uintptr_t)type_innermost(object->type);
	key.offset = object->object ?
			     offset_without_indices(object->type,
						    byte.position - object->start.position) :
			     byte.position % replay->line_size;
	const struct replayed_field *field =
		HASH_INSERT(&replay->fields, struct replayed_field, &key);

	return field - HASH_ENTRIES(&replay->fields, struct replayed_field);
}

/* Memory is reused, so on the finding's lines the access that was named decides the object. */
static void add_byte(struct layout_replay *replay, const struct advised_line *lines, size_t count,
		     struct line_key recorded)
{
	struct replayed_byte byte = { recorded };

	for (const struct advised_line *line = lines; line < lines + count; line++) {
		uint64_t offset = recorded.position - line->key.position;

		if (line->key.space != recorded.space || offset >= replay->line_size)
			continue;
		byte.in_finding = true;
		for (size_t i = 0; !byte.object && i < line->detail->access_count; i++)
			if (line->detail->accesses[i].offset == offset)
				byte.object = object_of(replay, line, i);
	}
	for (size_t i = 1; !byte.object && i < replay->objects.count; i++)
		if (holds(&replay->objects.items[i], recorded))
			byte.object = i;
	byte.field = add_field(replay, &replay->objects.items[byte.object], recorded);
	ARRAY_PUSH(&replay->bytes, byte);
}

/* An access that runs over the end of a line uses the next one too. */
static void add_tails(struct timed_accesses *timed, uint32_t line_size)
{
	for (size_t i = 0, count = timed->list.count; i < count; i++) {
		struct timed_access tail = timed->list.items[i];
		uint32_t room = line_size - tail.byte.position % line_size;

		if (tail.size <= room)
			continue;
		tail.byte.position += room;
		tail.size -= room;
		ARRAY_PUSH(&timed->list, tail);
	}
}

static void load_accesses(struct layout_replay *replay, const struct advised_line *lines,
			  size_t count, struct access_log *log)
{
	SCOPED_ARRAY struct timed_accesses timed = { 0 };

	read_accesses(replay, lines, count, log, &timed);
	add_tails(&timed, replay->line_size);
	timed_accesses_thin(&timed, MAX_REPLAYED);
	ARRAY_FOR_EACH(access, &timed.list) {
		if (access == timed.list.items || line_key_compare(&access[-1].byte, &access->byte))
			add_byte(replay, lines, count, access->byte);
		field_at(replay, replay->bytes.count - 1)->uses++;
		field_at(replay, replay->bytes.count - 1)->writes += access->writes;
		ARRAY_PUSH(&replay->accesses,
			   (struct replayed_access){ access->instant, access->cpu,
						     replay->bytes.count - 1, MAX(access->size, 1),
						     access->writes });
	}
	ARRAY_SORT_BY(&replay->accesses, cpu);
	ARRAY_SORT_BY(&replay->accesses, instant);
}

struct numbered_line {
	struct line_key key;
};

/* With a @layout, each object that it changes starts @shift bytes into a line of its own. */
static void assign_lines(struct layout_replay *replay, struct new_layout *layout, uint32_t shift)
{
	SCOPED(hash_table) lines = { 0 };

	ARRAY_FOR_EACH(byte, &replay->bytes) {
		const struct replayed_object *object = &replay->objects.items[byte->object];
		struct line_key key = byte->recorded;

		byte->line = NOT_PLAYED;
		if (layout && (!object->type || !new_layout_shape(layout, object->type).is_changed))
			continue;
		if (layout)
			key = (struct line_key){
				byte->object,
				shift + new_layout_offset(layout, object->type,
							  key.position - object->start.position)
			};
		key = line_key_round(key, replay->line_size);
		const struct numbered_line *line = HASH_INSERT(&lines, struct numbered_line, &key);

		byte->line = line - HASH_ENTRIES(&lines, struct numbered_line);
	}
}

struct transfer {
	uint64_t instants; /* between the two */
	const struct replayed_access *low, *high; /* by address */
};

struct transfers {
	ARRAY(struct transfer) list;
};

static bool same_moment(const struct replayed_access *a, const struct replayed_access *b)
{
	return a->instant == b->instant && a->cpu == b->cpu;
}

/* Pairs each access with those of the moment before its own on the line, if another CPU had it. */
static void find_transfers(const struct layout_replay *replay, struct transfers *out)
{
	const struct replayed_access *all = replay->accesses.items;
	/* Both hold positions + 1: of a line's latest access, and of the one before each access. */
	SCOPED_FREE uint32_t *latest = xcalloc(replay->bytes.count + 1, sizeof(*latest));
	SCOPED_FREE uint32_t *before = xcalloc(replay->accesses.count + 1, sizeof(*before));

	for (uint32_t i = 0; i < replay->accesses.count; i++) {
		uint32_t line = replay->bytes.items[all[i].byte].line;
		const struct replayed_access *moment = NULL;

		if (line == NOT_PLAYED)
			continue;
		before[i] = latest[line];
		latest[line] = i + 1;
		for (uint32_t at = before[i], steps = 0; at && steps < MAX_LOOK_BACK;
		     at = before[at - 1], steps++) {
			const struct replayed_access *earlier = &all[at - 1];
			bool is_lower = earlier->byte < all[i].byte;

			if (same_moment(earlier, &all[i]))
				continue;
			if (earlier->cpu == all[i].cpu || (moment && !same_moment(moment, earlier)))
				break;
			moment = earlier;
			ARRAY_PUSH(&out->list, (struct transfer){ all[i].instant - earlier->instant,
								  is_lower ? earlier : &all[i],
								  is_lower ? &all[i] : earlier });
		}
	}
}

static bool is_on_same_bytes(const struct layout_replay *replay, const struct transfer *transfer)
{
	const struct replayed_byte *bytes = replay->bytes.items;

	return bytes[transfer->high->byte].recorded.position -
		       bytes[transfer->low->byte].recorded.position <
	       transfer->low->size;
}

static bool is_false_sharing(const struct layout_replay *replay, const struct transfer *transfer)
{
	return (transfer->low->writes || transfer->high->writes) &&
	       !is_on_same_bytes(replay, transfer);
}

static void choose_window(struct layout_replay *replay, struct transfers *transfers)
{
	size_t seen = 0;

	replay->window_instants = MIN_WINDOW_INSTANTS;
	sort_by_key(transfers->list.items, transfers->list.count, sizeof(*transfers->list.items));
	ARRAY_FOR_EACH(transfer, &transfers->list)
		if (replay->bytes.items[transfer->low->byte].in_finding &&
		    is_false_sharing(replay, transfer) && seen++ < WANTED_TRANSFERS)
			replay->window_instants = MAX(replay->window_instants, transfer->instants);
}

static void count_true_sharing(struct layout_replay *replay, const struct transfers *transfers)
{
	ARRAY_FOR_EACH(transfer, &transfers->list) {
		struct replayed_field *field = field_at(replay, transfer->high->byte);

		if (transfer->instants > replay->window_instants ||
		    !is_on_same_bytes(replay, transfer))
			continue;
		field->revisits++;
		field->rewrites += transfer->low->writes && transfer->high->writes;
	}
}

static const struct data_type *first_users_struct(const struct data_type *type, uint64_t offset)
{
	while (type && !is_users_struct(type)) {
		struct type_part part = type_part_at(type, offset);

		type = part.type;
		offset -= part.start;
	}
	return type;
}

/* Follows two offsets down @type until they lie in different members or elements. */
static void find_parting(struct conflict *conflict, const struct data_type *type, uint64_t low,
			 uint64_t high)
{
	struct type_part a = type_part_at(type, low), b = type_part_at(type, high);

	if (!a.type || !b.type)
		return;
	if (a.index == b.index) {
		if (is_users_struct(type)) {
			conflict->owner = type;
			conflict->holder = &type->members[a.index];
		}
		find_parting(conflict, a.type, low - a.start, high - b.start);
		return;
	}
	conflict->parent = type;
	conflict->kind = type->kind == TYPE_ARRAY ? CONFLICT_ELEMENTS : CONFLICT_MEMBERS;
	conflict->low_member = a.index;
	conflict->high_member = b.index;
	conflict->content = first_users_struct(b.type, high - b.start);
}

static struct conflict conflict_between(const struct layout_replay *replay, uint32_t low_byte,
					uint32_t high_byte)
{
	const struct replayed_byte *low = &replay->bytes.items[low_byte];
	const struct replayed_byte *high = &replay->bytes.items[high_byte];
	struct conflict conflict = {
		.low = &replay->objects.items[low->object],
		.high = &replay->objects.items[high->object],
		.low_offset = field_at(replay, low_byte)->key.offset,
		.high_offset = field_at(replay, high_byte)->key.offset,
		.is_new = (low->recorded.position ^ high->recorded.position) >= replay->line_size,
	};
	uint64_t start = conflict.low->start.position;

	conflict.in_finding = low->in_finding && !conflict.is_new;
	if (conflict.low == conflict.high && conflict.low->type)
		find_parting(&conflict, conflict.low->type, low->recorded.position - start,
			     high->recorded.position - start);
	else if (conflict.low == conflict.high)
		conflict.kind = CONFLICT_UNNAMED;
	/* Objects that overlap had the memory one after the other. */
	else if (!holds(conflict.low, conflict.high->start) &&
		 !holds(conflict.high, conflict.low->start))
		conflict.kind = CONFLICT_OBJECTS;
	return conflict;
}

struct conflict_sum {
	struct conflict_key {
		uint32_t low_field, high_field;
		uint64_t parent;
	} key;
	struct conflict conflict;
	uint64_t transfers;
};

static void sum_conflicts(const struct layout_replay *replay, const struct transfers *transfers,
			  struct hash_table *sums)
{
	ARRAY_FOR_EACH(transfer, &transfers->list) {
		uint32_t low = transfer->low->byte, high = transfer->high->byte;

		if (transfer->instants > replay->window_instants ||
		    !is_false_sharing(replay, transfer))
			continue;
		struct conflict conflict = conflict_between(replay, low, high);
		struct conflict_key key = { replay->bytes.items[low].field,
					    replay->bytes.items[high].field };

		if (conflict.kind == CONFLICT_NONE)
			continue;
		/* A block's array type is made anew for each line; its elements' type is not. */
		key.parent = conflict.kind == CONFLICT_ELEMENTS ?
				     (uintptr_t)conflict.parent->element + 1 :
				     (uintptr_t)conflict.parent;
		struct conflict_sum *sum = HASH_INSERT(sums, struct conflict_sum, &key);

		if (!sum->transfers++ || conflict.in_finding)
			sum->conflict = conflict;
	}
}

/*
 * Whether all CPUs write @word and also use @other, as with a lock and what it guards: those are
 * better off together. CPUs that chose between the two at random would meet on each as often as
 * the expected counts say.
 */
static bool travels_with(const struct replayed_field *word, const struct replayed_field *other,
			 uint64_t transfers)
{
	double ratio = (double)word->uses / other->uses;
	double expected_on_word = transfers * ratio / 2, expected_on_other = transfers / ratio / 2;

	return 4.0 * word->rewrites >= expected_on_word &&
	       4.0 * other->revisits >= expected_on_other;
}

/* Transfers for each that the uses and writes could have made; 0 where moving the two apart would
 * not help. */
static double regularity_of(const struct layout_replay *replay, const struct conflict_sum *sum)
{
	const struct replayed_field *fields = HASH_ENTRIES(&replay->fields, struct replayed_field);
	const struct replayed_field *a = &fields[sum->key.low_field];
	const struct replayed_field *b = &fields[sum->key.high_field];

	assert(a->uses && b->uses);
	if (sum->conflict.kind != CONFLICT_ELEMENTS && a != b &&
	    (travels_with(a, b, sum->transfers) || travels_with(b, a, sum->transfers)))
		return 0;
	return (double)sum->transfers / MIN(MIN(a->uses, b->uses), a->writes + b->writes);
}

/* Plays the present layout, for the window and the yardsticks that every later run uses too. */
static void measure_finding(struct layout_replay *replay)
{
	SCOPED_ARRAY struct transfers transfers = { 0 };
	SCOPED(hash_table) sums = { 0 };

	assign_lines(replay, NULL, 0);
	find_transfers(replay, &transfers);
	choose_window(replay, &transfers);
	count_true_sharing(replay, &transfers);
	sum_conflicts(replay, &transfers, &sums);
	HASH_FOR_EACH(sum, &sums, struct conflict_sum) {
		double regularity = regularity_of(replay, sum);

		if (sum->conflict.in_finding && regularity > 0 &&
		    sum->transfers > replay->heaviest) {
			replay->heaviest = sum->transfers;
			replay->regularity = MIN(regularity, 1);
		}
	}
}

struct layout_replay *layout_replay_new(const struct advised_line *lines, size_t count,
					uint32_t line_size, struct access_log *log)
{
	struct layout_replay *replay = xcalloc(1, sizeof(*replay));

	replay->line_size = line_size;
	ARRAY_PUSH(&replay->objects, (struct replayed_object){ 0 });
	for (const struct advised_line *line = lines; line < lines + count; line++)
		for (size_t i = 0; i < line->detail->access_count; i++)
			object_of(replay, line, i);
	if (replay->objects.count > 1) {
		load_accesses(replay, lines, count, log);
		measure_finding(replay);
	}
	return replay;
}

void layout_replay_free(struct layout_replay *replay)
{
	ARRAY_FREE(&replay->objects);
	hash_table_fini(&replay->fields);
	ARRAY_FREE(&replay->bytes);
	ARRAY_FREE(&replay->accesses);
	free(replay);
}

static bool matters(const struct layout_replay *replay, const struct conflict_sum *sum)
{
	const struct replayed_field *fields = HASH_ENTRIES(&replay->fields, struct replayed_field);
	bool are_busy = MIN(fields[sum->key.low_field].uses, fields[sum->key.high_field].uses) >=
			heavy_part * replay->heaviest;
	double regularity = regularity_of(replay, sum);

	if (sum->transfers >= heavy_part * replay->heaviest)
		return regularity > 0;
	return (sum->transfers >= tiny_part * replay->heaviest ||
		(sum->transfers >= MIN_TRANSFERS && are_busy)) &&
	       regularity > regular_part * replay->regularity;
}

static void play(struct layout_replay *replay, struct new_layout *layout, uint32_t shift,
		 struct conflicts *out)
{
	SCOPED_ARRAY struct transfers transfers = { 0 };
	SCOPED(hash_table) sums = { 0 };

	assign_lines(replay, layout, shift);
	find_transfers(replay, &transfers);
	sum_conflicts(replay, &transfers, &sums);
	HASH_FOR_EACH(sum, &sums, struct conflict_sum)
		if ((layout || sum->conflict.in_finding) && matters(replay, sum))
			ARRAY_PUSH(&out->list, sum->conflict);
}

static int compare_conflicts(const void *left, const void *right)
{
	const struct conflict *a = left, *b = right;

	if (a->high_offset != b->high_offset)
		return COMPARE(a->high_offset, b->high_offset);
	return a->low_offset != b->low_offset ? COMPARE(b->low_offset, a->low_offset) :
						COMPARE(a->kind, b->kind);
}

void layout_replay_run(struct layout_replay *replay, const struct layout_plan *plan,
		       struct conflicts *out)
{
	SCOPED(new_layout) layout = { plan };
	bool starts_anywhere =
		plan && plan->count && layout_means_of(plan->changes->language) == MEANS_PAD;

	out->list.count = 0;
	play(replay, plan ? &layout : NULL, 0, out);
	for (uint32_t shift = START_STEP; starts_anywhere && shift < replay->line_size;
	     shift += START_STEP)
		play(replay, &layout, shift, out);
	ARRAY_SORT(&out->list, compare_conflicts);
}
