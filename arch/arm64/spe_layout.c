// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe_layout.h"

/* SPE_FIELD_COUNT for a packet that carries nothing we use. */
static enum spe_field field_of(const struct spe_packet *packet)
{
	switch (packet->kind) {
	case SPE_PACKET_ADDRESS:
		return packet->index <= SPE_ADDRESS_PHYSICAL ?
			       SPE_FIELD_INSTRUCTION + packet->index :
			       SPE_FIELD_COUNT;
	case SPE_PACKET_COUNTER:
		return packet->index <= SPE_COUNTER_TRANSLATION ?
			       SPE_FIELD_TOTAL_LATENCY + packet->index :
			       SPE_FIELD_COUNT;
	case SPE_PACKET_EVENTS:
		return SPE_FIELD_EVENTS;
	case SPE_PACKET_DATA_SOURCE:
		return SPE_FIELD_DATA_SOURCE;
	case SPE_PACKET_OPERATION:
		return SPE_FIELD_OPERATION;
	case SPE_PACKET_CONTEXT:
		return SPE_FIELD_CONTEXT;
	case SPE_PACKET_TIMESTAMP:
		return SPE_FIELD_TIMESTAMP;
	default:
		return SPE_FIELD_COUNT;
	}
}

static bool place_field(struct spe_layout *layout, const struct spe_packet *packet)
{
	enum spe_field field = field_of(packet);

	if (field == SPE_FIELD_COUNT)
		return true;
	/* A second one belongs to the next record, so this one lost its end. */
	if ((field == SPE_FIELD_INSTRUCTION || field == SPE_FIELD_OPERATION) &&
	    spe_layout_has(layout, field))
		return false;
	if (field == SPE_FIELD_OPERATION) {
		if (packet->index > SPE_CLASS_BRANCH)
			return false;
		layout->operation_class = packet->index;
	}
	layout->offsets[field] = layout->size + packet->size - packet->payload_size;
	layout->masks[field] =
		packet->payload_size < 8 ? (1ULL << 8 * packet->payload_size) - 1 : UINT64_MAX;
	return true;
}

static void extend_pattern(struct spe_layout *layout, const struct spe_packet *packet,
			   const uint8_t *record)
{
	if (packet->kind == SPE_PACKET_ALIGNMENT || layout->size + packet->size > SPE_PATTERN_SIZE)
		layout->reusable = false;
	for (size_t at = layout->size;
	     layout->reusable && at < layout->size + packet->size - packet->payload_size; at++) {
		layout->fixed_bits[at] = 0xff;
		layout->pattern[at] = record[at];
	}
	layout->size += packet->size;
}

enum spe_status spe_layout_learn(struct spe_layout *layout, const uint8_t *bytes, size_t size,
				 uint64_t position)
{
	struct spe_packet packet;

	*layout = (struct spe_layout){ .reusable = true };
	do {
		enum spe_status status = spe_packet_parse(
			bytes + layout->size, MIN(size, SPE_LONGEST_RECORD) - layout->size,
			position + layout->size, &packet);

		if (status == SPE_OK && !place_field(layout, &packet))
			status = SPE_INVALID;
		if (status != SPE_OK) {
			layout->reusable = false;
			return size >= SPE_LONGEST_RECORD ? SPE_INVALID : status;
		}
		extend_pattern(layout, &packet, bytes);
	} while (packet.kind != SPE_PACKET_END && packet.kind != SPE_PACKET_TIMESTAMP);
	return SPE_OK;
}
