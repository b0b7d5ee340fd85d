// SPDX-License-Identifier: GPL-2.0-only
/*
 * A field that differs from the row before is one byte with its number and length, and then the low
 * bytes of the two values' exclusive or. If only the thread changes, from 0x1234 to 0x1235, the
 * row is
 *
 *	[thread, 1] 01  [end]
 *
 * The exclusive or over a dropped row is no longer than the two that it replaces, so rows can be
 * packed again in their place.
 */
#include "util/analysis/contention/tally_rows.h"

#include <assert.h>
#include <endian.h>

enum packed_field {
	PACKED_SPACE,
	PACKED_POSITION,
	PACKED_IP,
	PACKED_TID,
	PACKED_CPU,
	PACKED_PHYS_LINE,
	PACKED_ACCESS, /* the rest of the key */
	PACKED_COUNT,
	PACKED_LATENCY,
	PACKED_COST,
	PACKED_FIRST_NS,
	PACKED_DURATION_NS,
	PACKED_ADDR_BIAS,
	PACKED_PID,
	PACKED_MARK,
	PACKED_END,
};

enum {
	LENGTH_BITS = 4,
	MAX_PACKED_BYTES = PACKED_FIELDS * (1 + sizeof(uint64_t)) + 1,
};

_Static_assert((int)PACKED_END == PACKED_FIELDS, "every field has its last value");
_Static_assert(offsetof(struct row_key, kind) + sizeof(uint64_t) == sizeof(struct row_key),
	       "the rest of the key is a word");

static inline uint8_t *pack_field(uint8_t *to, uint64_t *last, enum packed_field field,
				  uint64_t value)
{
	uint64_t change = value ^ last[field], little = htole64(change);

	if (!change)
		return to;
	unsigned length = 8 - __builtin_clzll(change) / 8;

	last[field] = value;
	*to = field << LENGTH_BITS | length;
	memcpy(to + 1, &little, sizeof(little));
	return to + 1 + length;
}

/* Returns the end, and may write the slack beyond it. */
static uint8_t *pack_row(uint8_t *to, uint64_t *last, const struct tally_row *row)
{
	const struct row_key *key = &row->key;

	to = pack_field(to, last, PACKED_SPACE, key->byte.space);
	to = pack_field(to, last, PACKED_POSITION, key->byte.position);
	to = pack_field(to, last, PACKED_IP, key->ip);
	to = pack_field(to, last, PACKED_TID, (uint32_t)key->tid);
	to = pack_field(to, last, PACKED_CPU, (uint32_t)key->cpu);
	to = pack_field(to, last, PACKED_PHYS_LINE, key->phys_line);
	to = pack_field(to, last, PACKED_ACCESS,
			load_u64((const uint8_t *)key + offsetof(struct row_key, kind)));
	to = pack_field(to, last, PACKED_COUNT, row->count);
	to = pack_field(to, last, PACKED_LATENCY, row->latency);
	to = pack_field(to, last, PACKED_COST, row->cost);
	to = pack_field(to, last, PACKED_FIRST_NS, row->first_ns);
	to = pack_field(to, last, PACKED_DURATION_NS, row->last_ns - row->first_ns);
	to = pack_field(to, last, PACKED_ADDR_BIAS, row->addr - key->byte.position);
	to = pack_field(to, last, PACKED_PID, (uint32_t)row->pid);
	to = pack_field(to, last, PACKED_MARK, row->is_marked);
	*to = PACKED_END << LENGTH_BITS;
	return to + 1;
}

/* Volatile, since a vector load of two fields would stall on the store to one of them. */
static const uint8_t *unpack_row(const uint8_t *from, volatile uint64_t *last,
				 struct tally_row *row)
{
	struct row_key *key = &row->key;

	while (*from >> LENGTH_BITS != PACKED_END) {
		unsigned length = *from % (1 << LENGTH_BITS);

		last[*from >> LENGTH_BITS] ^=
			le64toh(load_u64(from + 1)) & UINT64_MAX >> (64 - 8 * length);
		from += 1 + length;
	}
	key->byte = (struct line_key){ last[PACKED_SPACE], last[PACKED_POSITION] };
	key->ip = last[PACKED_IP];
	key->tid = (int32_t)last[PACKED_TID];
	key->cpu = (int32_t)last[PACKED_CPU];
	key->phys_line = last[PACKED_PHYS_LINE];
	memcpy((uint8_t *)key + offsetof(struct row_key, kind), &(uint64_t){ last[PACKED_ACCESS] },
	       sizeof(uint64_t));
	row->count = last[PACKED_COUNT];
	row->latency = last[PACKED_LATENCY];
	row->cost = last[PACKED_COST];
	row->first_ns = last[PACKED_FIRST_NS];
	row->last_ns = row->first_ns + last[PACKED_DURATION_NS];
	row->addr = key->byte.position + last[PACKED_ADDR_BIAS];
	row->pid = (int32_t)last[PACKED_PID];
	row->is_marked = last[PACKED_MARK];
	row->size_origin = row->bytes = 0;
	return from + 1;
}

void packed_rows_add(struct packed_rows *packed, const struct tally_row *row)
{
	uint8_t *to = buffer_extend(&packed->bytes, MAX_PACKED_BYTES + PACKED_SLACK);

	packed->bytes.size = pack_row(to, packed->last, row) - packed->bytes.bytes;
}

void packed_rows_restart(struct packed_rows *packed)
{
	memset(packed->last, 0, sizeof(packed->last));
}

void tally_rows_unpack(struct tally_rows *rows, const uint8_t *bytes, size_t size)
{
	uint64_t last[PACKED_FIELDS] = { 0 };

	rows->list.count = 0;
	for (size_t at = 0; at < size; rows->list.count++) {
		ARRAY_RESERVE(&rows->list, rows->list.count + 1);
		at = unpack_row(bytes + at, last, &rows->list.items[rows->list.count]) - bytes;
	}
}

size_t tally_rows_repack(const struct tally_rows *rows, uint8_t *bytes, size_t size)
{
	uint64_t last[PACKED_FIELDS] = { 0 };
	size_t used = 0;

	ARRAY_FOR_EACH(row, &rows->list) {
		uint8_t packed[MAX_PACKED_BYTES + PACKED_SLACK];
		size_t length = pack_row(packed, last, row) - packed;

		assert(used + length <= size);
		memcpy(bytes + used, packed, length);
		used += length;
	}
	return MIN(used, size);
}

void tally_rows_add_users(const struct tally_rows *rows, struct id_set *tids, struct id_set *cpus)
{
	const struct row_key *last = NULL;

	ARRAY_FOR_EACH(row, &rows->list) {
		if (row->key.wrong_path)
			continue;
		if (!last || last->tid != row->key.tid)
			id_set_add(tids, row->key.tid);
		if (!last || last->cpu != row->key.cpu)
			id_set_add(cpus, row->key.cpu);
		last = &row->key;
	}
}

void tally_rows_fini(struct tally_rows *rows)
{
	ARRAY_FREE(&rows->list);
}
