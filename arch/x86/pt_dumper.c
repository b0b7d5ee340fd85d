// SPDX-License-Identifier: GPL-2.0-only
/* Intel PT packets in the words of `perf script -D`. */
#include <inttypes.h>

#include "arch/x86/pt.h"
#include "arch/x86/pt_packet.h"
#include "util/perfdata/record.h"

enum {
	LINE_BYTES = 8 /* padding joins the line of the packet before it, up to this */
};

static const char *const names[] = {
	[PT_BAD] = "Bad packet!",
	[PT_BBP] = "BBP",
	[PT_BEP] = "BEP",
	[PT_BIP] = "BIP",
	[PT_CBR] = "CBR",
	[PT_CFE] = "CFE",
	[PT_CYC] = "CYC",
	[PT_EVD] = "EVD",
	[PT_EXSTOP] = "EXSTOP",
	[PT_FUP] = "FUP",
	[PT_MNT] = "MNT",
	[PT_MODE_EXEC] = "MODE.Exec",
	[PT_MODE_TSX] = "MODE.TSX",
	[PT_MTC] = "MTC",
	[PT_MWAIT] = "MWAIT",
	[PT_OVF] = "OVF",
	[PT_PAD] = "PAD",
	[PT_PIP] = "PIP",
	[PT_PSB] = "PSB",
	[PT_PSBEND] = "PSBEND",
	[PT_PTWRITE] = "PTWRITE",
	[PT_PWRE] = "PWRE",
	[PT_PWRX] = "PWRX",
	[PT_TIP] = "TIP",
	[PT_TIP_PGD] = "TIP.PGD",
	[PT_TIP_PGE] = "TIP.PGE",
	[PT_TMA] = "TMA",
	[PT_TNT] = "TNT",
	[PT_TRACESTOP] = "TraceSTOP",
	[PT_TSC] = "TSC",
	[PT_VMCS] = "VMCS",
};

static unsigned bits(uint64_t word, unsigned first, unsigned count)
{
	return word >> first & ((1U << count) - 1);
}

static void add_branches(struct buffer *text, uint64_t payload)
{
	int count = payload ? 63 - __builtin_clzll(payload) : 0;

	buffer_add_u8(text, ' ');
	for (int bit = count - 1; bit >= 0; bit--)
		buffer_add_u8(text, payload >> bit & 1 ? 'T' : 'N');
	buffer_printf(text, " (%d)", count);
}

/* Those that begin with the whole payload, or show nothing else. */
static void add_payload(struct buffer *text, const struct pt_packet *packet)
{
	uint64_t value = packet->payload;

	buffer_printf(text, " 0x%" PRIx64, value);
	if (packet->kind == PT_PTWRITE)
		buffer_printf(text, " IP:%u", bits(packet->header, 7, 1));
	else if (packet->kind == PT_MWAIT)
		buffer_printf(text, " Hints 0x%x Extensions 0x%x", bits(value, 0, 8),
			      bits(value, 32, 2));
	else if (packet->kind == PT_PWRE)
		buffer_printf(text, " HW:%u CState:%u Sub-CState:%u", bits(value, 7, 1),
			      bits(value, 12, 4), bits(value, 8, 4));
	else if (packet->kind == PT_PWRX)
		buffer_printf(text, " Last CState:%u Deepest CState:%u Wake Reason 0x%x",
			      bits(value, 4, 4), bits(value, 0, 4), bits(value, 8, 4));
}

/* Those with fields in their header. False for another kind. */
static bool add_header_fields(struct buffer *text, const struct pt_packet *packet)
{
	uint8_t header = packet->header;
	uint64_t value = packet->payload;

	if (packet->kind == PT_BEP || packet->kind == PT_EXSTOP)
		buffer_printf(text, " IP:%u", bits(header, 7, 1));
	else if (packet->kind == PT_BBP)
		buffer_printf(text, " SZ %d-byte Type 0x%x", header >> 7 ? 4 : 8,
			      bits(header, 0, 5));
	else if (packet->kind == PT_BIP)
		buffer_printf(text, " ID 0x%02x Value 0x%" PRIx64, bits(header, 3, 5), value);
	else if (packet->kind == PT_CFE)
		buffer_printf(text, " IP:%u Type 0x%02x Vector 0x%" PRIx64, bits(header, 7, 1),
			      bits(header, 0, 5), value);
	else if (packet->kind == PT_EVD)
		buffer_printf(text, " Type 0x%02x Payload 0x%" PRIx64, bits(header, 0, 6), value);
	else
		return false;
	return true;
}

static void add_payload_fields(struct buffer *text, const struct pt_packet *packet)
{
	static const int address_bits[4] = { 16, 64, 32 };
	enum pt_kind kind = packet->kind;
	uint64_t value = packet->payload;
	bool gives_ip =
		kind == PT_FUP || kind == PT_TIP || kind == PT_TIP_PGD || kind == PT_TIP_PGE;

	if (kind == PT_TNT)
		add_branches(text, value);
	else if (kind == PT_TMA)
		buffer_printf(text, " CTC 0x%x FC 0x%x", bits(value, 0, 16), bits(value, 24, 9));
	else if (kind == PT_MODE_EXEC)
		buffer_printf(text, " IF:%u %d", bits(value, 2, 1),
			      address_bits[bits(value, 0, 2)]);
	else if (kind == PT_MODE_TSX)
		buffer_printf(text, " TXAbort:%u InTX:%u", bits(value, 1, 1), bits(value, 0, 1));
	else if (kind == PT_PIP)
		buffer_printf(text, " 0x%" PRIx64 " (NR=%u)", value >> 1, bits(value, 0, 1));
	else if (gives_ip && !pt_packet_has_ip(packet))
		buffer_add_text(text, " no ip");
	else if (kind != PT_BAD && kind != PT_PAD && kind != PT_PSB && kind != PT_PSBEND &&
		 kind != PT_OVF && kind != PT_TRACESTOP)
		add_payload(text, packet);
}

static size_t describe(void *state, struct cursor in, uint64_t offset UNUSED, struct buffer *text)
{
	struct pt_packet packet = pt_packet_read(state, in);
	size_t size = packet.size;

	buffer_add_text(text, names[packet.kind]);
	if (!add_header_fields(text, &packet))
		add_payload_fields(text, &packet);
	while (packet.kind != PT_BAD && size < MIN(in.left, LINE_BYTES) && !in.next[size])
		size++;
	return size;
}

const struct aux_dumper pt_dumper = {
	.kind = AUX_KIND_PT,
	.title = "Intel Processor Trace",
	.state_size = sizeof(struct pt_context),
	.describe = describe,
};
