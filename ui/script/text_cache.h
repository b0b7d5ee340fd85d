// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pieces of text that were formatted before, by the values that they show. Millions of lines repeat
 * a few threads, events and code addresses, and a copy costs a fraction of formatting. One thread.
 */
#pragma once

#include "ui/format/put.h"
#include "util/base/hash.h"

enum {
	TEXT_KEY_WORDS = 6,
	TEXT_CACHE_SLOTS = 4096,
	TEXT_PIECE_MAX = 256, /* longer ones are not kept */
};

struct text_key {
	uint64_t words[TEXT_KEY_WORDS]; /* the first two choose the slot */
};

struct text_piece {
	struct text_key key;
	uint64_t size; /* 0 if the slot is free */
	_Alignas(64) char text[TEXT_PIECE_MAX]; /* most then take one cache line */
};

/* Zeroed is empty. */
struct text_cache {
	struct text_piece *slots;
	void *memory; /* from calloc(), which does not align, but leaves unused pages untouched */
};

static inline void text_cache_allocate(struct text_cache *cache)
{
	char *memory = xcalloc(TEXT_CACHE_SLOTS + 1, sizeof(*cache->slots));

	cache->memory = memory;
	cache->slots = (void *)(memory + -(uintptr_t)memory % _Alignof(struct text_piece));
}

static inline struct text_piece *text_cache_slot(struct text_cache *cache,
						 const struct text_key *key)
{
	if (UNLIKELY(!cache->slots))
		text_cache_allocate(cache);
	return &cache->slots[hash_top_bits(key->words[0] + 31 * key->words[1], TEXT_CACHE_SLOTS)];
}

/* Appends the text of @key. False if that is not known. */
static inline bool text_cache_recall(struct text_cache *cache, const struct text_key *key,
				     struct buffer *out)
{
	const struct text_piece *piece = text_cache_slot(cache, key);
	uint64_t differences = !piece->size;

#pragma GCC unroll 6
	for (size_t i = 0; i < TEXT_KEY_WORDS; i++)
		differences |= piece->key.words[i] ^ key->words[i];
	if (UNLIKELY(differences))
		return false;
	uint8_t *to = put_room(out, TEXT_PIECE_MAX);

	/* Copies of a fixed size need no call. */
	for (size_t at = 0; at < piece->size; at += 64)
		memcpy(to + at, piece->text + at, 64);
	out->size += piece->size;
	return true;
}

/* Keeps what @out holds from @start on as the text of @key. */
static inline void text_cache_keep(struct text_cache *cache, const struct text_key *key,
				   const struct buffer *out, size_t start)
{
	struct text_piece *piece = text_cache_slot(cache, key);

	if (out->size == start || out->size - start > TEXT_PIECE_MAX)
		return;
	piece->key = *key;
	piece->size = out->size - start;
	memcpy(piece->text, out->bytes + start, piece->size);
}

static inline void text_cache_fini(struct text_cache *cache)
{
	free(cache->memory);
}
