// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe_packet.h"

enum {
	EXTENSION_MASK = 0xfc,
	EXTENSION_HEADER = 0x20
};

static const struct header_form {
	uint8_t mask, value, index_mask;
	bool has_payload, extensible;
	enum spe_packet_kind kind;
} forms[] = {
	{ 0xff, 0x00, 0, false, true, SPE_PACKET_PADDING },
	{ 0xf8, 0xb0, 7, true, true, SPE_PACKET_ADDRESS },
	{ 0xf8, 0x98, 7, true, true, SPE_PACKET_COUNTER },
	{ 0xff, SPE_HEADER_TIMESTAMP, 0, true, false, SPE_PACKET_TIMESTAMP },
	{ 0xcf, 0x42, 0, true, false, SPE_PACKET_EVENTS },
	{ 0xcf, 0x43, 0, true, false, SPE_PACKET_DATA_SOURCE },
	{ 0xfc, 0x48, 3, true, false, SPE_PACKET_OPERATION },
	{ 0xfc, 0x64, 3, true, false, SPE_PACKET_CONTEXT },
	{ 0xff, SPE_HEADER_END, 0, false, false, SPE_PACKET_END },
};

static const struct header_form *find_form(uint8_t header)
{
	for (size_t i = 0; i < COUNT_OF(forms); i++)
		if ((header & forms[i].mask) == forms[i].value)
			return &forms[i];
	return NULL;
}

enum spe_status spe_packet_parse(const uint8_t *bytes, size_t size, uint64_t position,
				 struct spe_packet *packet)
{
	struct cursor in = cursor_of_little_endian(bytes, size);
	uint8_t first = cursor_u8(&in);
	bool extended = (first & EXTENSION_MASK) == EXTENSION_HEADER;
	uint8_t header = extended ? cursor_u8(&in) : first;
	const struct header_form *form = find_form(header);

	if (in.overran)
		return SPE_INCOMPLETE;
	if (!form || (extended && !form->extensible))
		return SPE_INVALID;
	*packet = (struct spe_packet){
		.kind = form->kind,
		.index = (extended ? (first & 3) * 8 : 0) + (header & form->index_mask),
		.payload_size = form->has_payload ? 1 << (header >> 4 & 3) : 0,
	};
	packet->size = 1 + extended + packet->payload_size;
	if (extended && form->kind == SPE_PACKET_PADDING) {
		unsigned unit = 2 << (first & 0xf);

		*packet = (struct spe_packet){ .kind = SPE_PACKET_ALIGNMENT,
					       .size = unit - position % unit };
	}
	for (unsigned i = 0; i < packet->payload_size; i++)
		packet->payload |= (uint64_t)cursor_u8(&in) << 8 * i;
	return packet->size <= size ? SPE_OK : SPE_INCOMPLETE;
}
