// SPDX-License-Identifier: GPL-2.0-only
/* The packets of Arm's Statistical Profiling Extension. Thread-safe. */
#pragma once

#include "util/base/cursor.h"

enum spe_packet_kind {
	SPE_PACKET_PADDING,
	SPE_PACKET_ALIGNMENT,
	SPE_PACKET_END,
	SPE_PACKET_TIMESTAMP,
	SPE_PACKET_EVENTS,
	SPE_PACKET_DATA_SOURCE,
	SPE_PACKET_OPERATION,
	SPE_PACKET_CONTEXT,
	SPE_PACKET_COUNTER,
	SPE_PACKET_ADDRESS,
};

enum spe_address_index {
	SPE_ADDRESS_INSTRUCTION,
	SPE_ADDRESS_TARGET,
	SPE_ADDRESS_DATA,
	SPE_ADDRESS_PHYSICAL,
	SPE_ADDRESS_PREVIOUS_TARGET,
};

enum spe_counter_index {
	SPE_COUNTER_TOTAL,
	SPE_COUNTER_ISSUE,
	SPE_COUNTER_TRANSLATION,
};

/* The index of an operation packet. */
enum spe_operation_class {
	SPE_CLASS_OTHER,
	SPE_CLASS_MEMORY,
	SPE_CLASS_BRANCH,
};

/* The payload of an events packet. */
enum spe_event_bit {
	SPE_EVENT_RETIRED = 1 << 1,
	SPE_EVENT_L1D_ACCESS = 1 << 2,
	SPE_EVENT_L1D_REFILL = 1 << 3,
	SPE_EVENT_TLB_ACCESS = 1 << 4,
	SPE_EVENT_TLB_WALK = 1 << 5,
	SPE_EVENT_MISPREDICTED = 1 << 7,
	SPE_EVENT_LLC_ACCESS = 1 << 8,
	SPE_EVENT_LLC_MISS = 1 << 9,
	SPE_EVENT_REMOTE = 1 << 10,
	SPE_EVENT_L2D_ACCESS = 1 << 19,
	SPE_EVENT_L2D_MISS = 1 << 20,
	SPE_EVENT_MODIFIED = 1 << 21,
	SPE_EVENT_RECENTLY_FETCHED = 1 << 22,
	SPE_EVENT_SNOOPED = 1 << 23,
};

enum {
	SPE_HEADER_END = 0x01,
	SPE_HEADER_TIMESTAMP = 0x71,
	SPE_HEADER_INSTRUCTION = 0xb0,
};

struct spe_packet {
	enum spe_packet_kind kind;
	unsigned index;
	unsigned size; /* all of it; padding is one byte a packet */
	unsigned payload_size; /* its last bytes */
	uint64_t payload;
};

enum spe_status {
	SPE_OK,
	SPE_INCOMPLETE, /* the bytes end inside it */
	SPE_INVALID,
};

/* Reads the packet that starts @bytes. @position in the stream matters to alignment packets. */
enum spe_status spe_packet_parse(const uint8_t *bytes, size_t size, uint64_t position,
				 struct spe_packet *packet);
