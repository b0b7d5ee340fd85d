// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/pt_packet.h"

enum {
	EXTENDED = 0x02,
	CYC_MAX_SIZE = 10,
	MNT_THIRD_BYTE = 0x88,
	IP_SIGN_EXTENDED = 3,
	BBP_SHORT_ITEMS = 0x80,
};

struct shape {
	enum pt_kind kind;
	uint8_t header_size, payload_size;
};

static const uint8_t psb[PT_PSB_SIZE] = { 2, 0x82, 2, 0x82, 2, 0x82, 2, 0x82,
					  2, 0x82, 2, 0x82, 2, 0x82, 2, 0x82 };

/* By the byte after EXTENDED. */
static const struct shape extended_shapes[256] = {
	[0x03] = { PT_CBR, 2, 2 },     [0x12] = { PT_PTWRITE, 2, 4 },
	[0x13] = { PT_CFE, 3, 1 },     [0x22] = { PT_PWRE, 2, 2 },
	[0x23] = { PT_PSBEND, 2, 0 },  [0x32] = { PT_PTWRITE, 2, 8 },
	[0x33] = { PT_BEP, 2, 0 },     [0x43] = { PT_PIP, 2, 6 },
	[0x53] = { PT_EVD, 3, 8 },     [0x62] = { PT_EXSTOP, 2, 0 },
	[0x63] = { PT_BBP, 3, 0 },     [0x73] = { PT_TMA, 2, 5 },
	[0x82] = { PT_PSB, 16, 0 },    [0x83] = { PT_TRACESTOP, 2, 0 },
	[0x92] = { PT_PTWRITE, 2, 4 }, [0xa2] = { PT_PWRX, 2, 5 },
	[0xa3] = { PT_TNT, 2, 6 },     [0xb2] = { PT_PTWRITE, 2, 8 },
	[0xb3] = { PT_BEP, 2, 0 },     [0xc2] = { PT_MWAIT, 2, 8 },
	[0xc3] = { PT_MNT, 3, 8 },     [0xc8] = { PT_VMCS, 2, 5 },
	[0xe2] = { PT_EXSTOP, 2, 0 },  [0xf3] = { PT_OVF, 2, 0 },
};

/* By the low five bits of the first byte. */
static const enum pt_kind ip_kinds[32] = {
	[0x01] = PT_TIP_PGD,
	[0x0d] = PT_TIP,
	[0x11] = PT_TIP_PGE,
	[0x1d] = PT_FUP,
};

/* By its high three. */
static const int8_t ip_sizes[8] = { 0, 2, 4, 6, 6, -1, 8, -1 };

static const struct pt_packet bad_packet = { PT_BAD, 1 };

static struct pt_packet read_shape(struct shape shape, struct cursor in)
{
	struct pt_packet packet = { shape.kind, shape.header_size + shape.payload_size };

	if (!shape.kind || packet.size > in.left)
		return bad_packet;
	packet.header = in.next[shape.header_size - 1];
	for (size_t at = packet.size; at > shape.header_size; at--)
		packet.payload = packet.payload << 8 | in.next[at - 1];
	return packet;
}

static struct pt_packet read_extended(struct cursor in)
{
	if (in.left < 2)
		return bad_packet;
	struct pt_packet packet = read_shape(extended_shapes[in.next[1]], in);

	if ((packet.kind == PT_PSB && memcmp(in.next, psb, sizeof(psb)) != 0) ||
	    (packet.kind == PT_MNT && packet.header != MNT_THIRD_BYTE))
		return bad_packet;
	return packet;
}

static struct pt_packet read_cyc(struct cursor in)
{
	struct pt_packet packet = { PT_CYC, 1, .payload = in.next[0] >> 3 };

	for (bool more = in.next[0] & 4; more; more = in.next[packet.size++] & 1) {
		if (packet.size == MIN(in.left, CYC_MAX_SIZE))
			return bad_packet;
		packet.payload |= (uint64_t)(in.next[packet.size] >> 1) << (7 * packet.size - 2);
	}
	return packet;
}

static struct pt_packet read_mode(struct cursor in)
{
	struct pt_packet packet = read_shape((struct shape){ PT_MODE_EXEC, 1, 1 }, in);
	unsigned leaf = packet.payload >> 5;

	if (leaf > 1 || (packet.payload & 3) == 3)
		return bad_packet;
	if (leaf)
		packet.kind = PT_MODE_TSX;
	return packet;
}

static struct pt_packet read_odd(uint8_t first, struct cursor in)
{
	if ((first & 3) == 3)
		return read_cyc(in);
	if (first == 0x19)
		return read_shape((struct shape){ PT_TSC, 1, 7 }, in);
	if (first == 0x59)
		return read_shape((struct shape){ PT_MTC, 1, 1 }, in);
	if (first == 0x99)
		return read_mode(in);
	if (ip_sizes[first >> 5] < 0)
		return bad_packet;
	return read_shape((struct shape){ ip_kinds[first & 0x1f], 1, ip_sizes[first >> 5] }, in);
}

static struct pt_packet read_any(const struct pt_context *context, struct cursor in)
{
	uint8_t first = in.next[0];

	if (context->item_size && (first & 7) == 4)
		return read_shape((struct shape){ PT_BIP, 1, context->item_size }, in);
	if (first & 1)
		return read_odd(first, in);
	if (first == EXTENDED)
		return read_extended(in);
	return (struct pt_packet){ first ? PT_TNT : PT_PAD, 1, first, first >> 1 };
}

static bool may_be_in_block(enum pt_kind kind)
{
	const uint32_t kinds = 1U << PT_BAD | 1U << PT_BIP | 1U << PT_PAD | 1U << PT_TSC |
			       1U << PT_TMA | 1U << PT_MTC | 1U << PT_CYC | 1U << PT_CBR |
			       1U << PT_FUP | 1U << PT_MNT | 1U << PT_EXSTOP | 1U << PT_PWRE |
			       1U << PT_PWRX;

	return kinds >> kind & 1;
}

struct pt_packet pt_packet_read(struct pt_context *context, struct cursor in)
{
	struct pt_packet packet = in.left ? read_any(context, in) : bad_packet;

	if (packet.kind == PT_BBP)
		context->item_size = packet.header & BBP_SHORT_ITEMS ? 4 : 8;
	else if (!may_be_in_block(packet.kind))
		context->item_size = 0;
	return packet;
}

uint64_t pt_packet_ip(const struct pt_packet *packet, uint64_t last_ip)
{
	unsigned bits = 8 * (packet->size - 1);

	if (packet->header >> 5 == IP_SIGN_EXTENDED)
		last_ip = packet->payload >> 47 ? UINT64_MAX : 0;
	return bits == 64 ? packet->payload : last_ip >> bits << bits | packet->payload;
}

const uint8_t *pt_find_psb(struct cursor in)
{
	return in.left ? memmem(in.next, in.left, psb, sizeof(psb)) : NULL;
}
