// SPDX-License-Identifier: GPL-2.0-only
/* The packets of Intel Processor Trace: Intel SDM volume 3, "Trace Packets and Data Types". */
#pragma once

#include "util/base/cursor.h"

enum pt_kind {
	PT_BAD,
	PT_BBP,
	PT_BEP,
	PT_BIP,
	PT_CBR,
	PT_CFE,
	PT_CYC,
	PT_EVD,
	PT_EXSTOP,
	PT_FUP,
	PT_MNT,
	PT_MODE_EXEC,
	PT_MODE_TSX,
	PT_MTC,
	PT_MWAIT,
	PT_OVF,
	PT_PAD,
	PT_PIP,
	PT_PSB,
	PT_PSBEND,
	PT_PTWRITE,
	PT_PWRE,
	PT_PWRX,
	PT_TIP,
	PT_TIP_PGD,
	PT_TIP_PGE,
	PT_TMA,
	PT_TNT,
	PT_TRACESTOP,
	PT_TSC,
	PT_VMCS,
};

enum {
	PT_PSB_SIZE = 16, /* no packet is longer */
	PT_FUP_FOLLOWS = 0x80, /* in the header of BEP, EXSTOP, PTWRITE and CFE */
};

struct pt_packet {
	enum pt_kind kind;
	uint8_t size;
	uint8_t header; /* the last byte before the payload, where packets keep their flags */
	uint64_t payload; /* of TNT, with the stop bit above the branches */
};

/* What reading must know of earlier packets. Zeroed is right at a PSB. */
struct pt_context {
	uint8_t item_size; /* of a BIP; 0 outside a block */
};

/* The packet at the start of @in. One that is invalid or cut short is PT_BAD, of size 1. */
struct pt_packet pt_packet_read(struct pt_context *context, struct cursor in);

/* Whether a TIP or FUP gives an address at all. */
static inline bool pt_packet_has_ip(const struct pt_packet *packet)
{
	return packet->size > 1;
}

/* The address that a TIP or FUP gives, when the one before it was @last_ip. */
uint64_t pt_packet_ip(const struct pt_packet *packet, uint64_t last_ip);

/* The first byte of a PSB within @in, or NULL. */
const uint8_t *pt_find_psb(struct cursor in);
