// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/pt_walk.h"

enum {
	BLOCK_TYPE_MASK = 0x1f,
	BLOCK_REGISTERS = 1,
	BLOCK_BASIC = 4,
	BLOCK_MEMORY = 5,
	SEARCH_BYTES = 4096,
};

static struct cursor window(struct aux_reader *reader, size_t wanted)
{
	size_t size = reader->end - reader->next;

	if (size < wanted)
		size = aux_reader_fill(reader, wanted);
	return cursor_of_little_endian(reader->next, size);
}

/* Steps over @size bytes, and appends them to @kept unless that is NULL. True if one was no PAD. */
static bool advance(struct aux_reader *reader, size_t size, struct buffer *kept)
{
	const uint8_t *bytes = reader->next;

	reader->next += size;
	if (kept)
		buffer_add(kept, bytes, MIN(size, PT_SEGMENT_MAX - kept->size));
	while (size && !*bytes) {
		bytes++;
		size--;
	}
	return size;
}

/* A payload that ends like a PSB makes the pattern longer: the PSB is its last 16 bytes. */
static void skip_false_start(struct aux_reader *reader, struct buffer *kept)
{
	for (;; advance(reader, 2, kept)) {
		struct cursor in = window(reader, PT_PSB_SIZE + 2);

		if (in.left < PT_PSB_SIZE + 2 || memcmp(in.next + PT_PSB_SIZE, in.next, 2) != 0)
			return;
	}
}

/* Moves to the next PSB, or to the end. True if that passed any trace. */
static bool seek_psb(struct aux_reader *reader, struct buffer *kept)
{
	for (bool passed = false;;) {
		struct cursor in = window(reader, SEARCH_BYTES);
		const uint8_t *psb = pt_find_psb(in);

		if (!psb && in.left >= SEARCH_BYTES) {
			passed |= advance(reader, in.left - PT_PSB_SIZE, kept);
			continue;
		}
		passed |= advance(reader, psb ? (size_t)(psb - in.next) : in.left, kept);
		skip_false_start(reader, kept);
		return passed;
	}
}

void pt_walk_synchronize(struct pt_walk *walk, struct aux_reader *reader, struct aux_counts *counts)
{
	/* After a gap that is expected, and after a bad packet it has been counted. */
	if (seek_psb(reader, NULL) && !walk->was_synced && !reader->run.after_gap)
		counts->damaged++;
	*walk = (struct pt_walk){ .synced = true, .was_synced = true };
}

void pt_read_segment(struct aux_reader *reader, struct buffer *segment)
{
	segment->size = 0;
	advance(reader, MIN(window(reader, PT_PSB_SIZE).left, PT_PSB_SIZE), segment);
	seek_psb(reader, segment);
}

static void take_item(struct pt_walk *walk, unsigned id, uint64_t value)
{
	enum pebs_item item;

	if (walk->block_type == BLOCK_REGISTERS && id == 1)
		item = PEBS_RIP;
	else if (walk->block_type == BLOCK_BASIC && id <= PEBS_TSC - PEBS_IP)
		item = PEBS_IP + id;
	else if (walk->block_type == BLOCK_MEMORY && id <= PEBS_TRANSACTION - PEBS_ADDRESS)
		item = PEBS_ADDRESS + id;
	else
		return;
	walk->block.items[item] = value;
	walk->block.present |= 1 << item;
}

static void take_packet(struct pt_walk *walk, const struct pt_packet *packet, bool was_in_block)
{
	switch (packet->kind) {
	case PT_BBP:
		if (!was_in_block)
			walk->block = (struct pebs_block){ 0 };
		walk->block_type = packet->header & BLOCK_TYPE_MASK;
		break;
	case PT_BIP:
		take_item(walk, packet->header >> 3, packet->payload);
		break;
	case PT_FUP:
	case PT_TIP:
	case PT_TIP_PGD:
	case PT_TIP_PGE:
		walk->last_ip = pt_packet_ip(packet, walk->last_ip);
		break;
	case PT_PSB:
		walk->last_ip = 0;
		break;
	default:
		break;
	}
}

static bool is_timing(enum pt_kind kind)
{
	return kind == PT_PAD || kind == PT_CYC || kind == PT_MTC || kind == PT_TSC ||
	       kind == PT_TMA || kind == PT_CBR;
}

/* Whether @packet completes a block. One without an IP of its own waits for its FUP. */
static bool ends_block(struct pt_walk *walk, const struct pt_packet *packet, bool was_in_block)
{
	if (walk->awaits_fup) {
		walk->awaits_fup = is_timing(packet->kind);
		return packet->kind == PT_FUP;
	}
	if (packet->kind != PT_BEP || !was_in_block)
		return false;
	walk->awaits_fup = packet->header & PT_FUP_FOLLOWS &&
			   !pebs_block_has(&walk->block, PEBS_IP) &&
			   !pebs_block_has(&walk->block, PEBS_RIP);
	return !walk->awaits_fup;
}

static bool holds_unfinished_block(const struct pt_walk *walk)
{
	return walk->context.item_size || walk->awaits_fup;
}

bool pt_walk_step(struct pt_walk *walk, const struct pt_walk_setup *setup, struct cursor in,
		  struct pt_packet *packet)
{
	bool was_in_block = walk->context.item_size, had_block = holds_unfinished_block(walk);

	*packet = pt_packet_read(&walk->context, in);
	take_packet(walk, packet, was_in_block);
	pt_time_advance(&walk->time, setup->rates, packet, setup->reference);
	if (ends_block(walk, packet, was_in_block)) {
		setup->counts->records++;
		return true;
	}
	walk->synced = packet->kind != PT_BAD;
	setup->counts->damaged += packet->kind == PT_BAD || packet->kind == PT_OVF ||
				  (had_block && !holds_unfinished_block(walk));
	return false;
}

void pt_walk_end(struct pt_walk *walk, struct aux_counts *counts)
{
	counts->damaged += walk->synced && holds_unfinished_block(walk);
	*walk = (struct pt_walk){ .synced = true, .was_synced = true };
}

bool pt_walk_next_block(struct pt_walk *walk, const struct pt_walk_setup *setup,
			struct aux_reader *reader)
{
	for (;;) {
		if (!walk->synced)
			pt_walk_synchronize(walk, reader, setup->counts);
		struct cursor in = window(reader, PT_PSB_SIZE);
		struct pt_packet packet;

		if (!in.left) {
			pt_walk_end(walk, setup->counts);
			return false;
		}
		bool completed = pt_walk_step(walk, setup, in, &packet);

		reader->next += packet.size;
		if (completed)
			return true;
	}
}
