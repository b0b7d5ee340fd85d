// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe_dumper.h"

#include <inttypes.h>

#include "arch/arm64/spe_packet.h"
#include "util/perfdata/record.h"

enum {
	PADDING_IN_A_LINE = 16,
};

static const char *const event_names[64] = {
	"EXCEPTION-GEN", "RETIRED",	     "L1D-ACCESS",
	"L1D-REFILL",	 "TLB-ACCESS",	     "TLB-REFILL",
	"NOT-TAKEN",	 "MISPRED",	     "LLC-ACCESS",
	"LLC-REFILL",	 "REMOTE-ACCESS",    "ALIGNMENT",
	[16] = "TXN",	 "SVE-PARTIAL-PRED", "SVE-EMPTY-PRED",
	"L2D-ACCESS",	 "L2D-MISS",	     "HITM",
	"LFB",		 "SNOOPED",	     "STREAMING-SVE",
	"SMCU",
};

/* The first form of its class that an operation matches names it, and its other bits. */
static const struct operation_form {
	unsigned class;
	uint8_t mask, value;
	const char *name;
	bool has_vector_length;
	const char *bits[8];
} operation_forms[] = {
	{ SPE_CLASS_OTHER, 0x89, 0x08, "SVE-OTHER", true, { [1] = "FP", "PRED" } },
	{ SPE_CLASS_OTHER, 0x89, 0x88, "SME-OTHER", false, { [1] = "FP" } },
	{ SPE_CLASS_OTHER, 0xf9, 0x00, "OTHER INSN-OTHER", false, { [1] = "FP", "ASE" } },
	{ SPE_CLASS_OTHER, 0xf9, 0x01, "OTHER COND-SELECT", false, { [1] = "FP", "ASE" } },
	{ SPE_CLASS_MEMORY, 0xfe, 0x00, " GP-REG" },
	{ SPE_CLASS_MEMORY, 0xfe, 0x04, " SIMD-FP" },
	{ SPE_CLASS_MEMORY, 0xe2, 0x02, "", false, { [2] = "AT", "EXCL", "AR" } },
	{ SPE_CLASS_MEMORY, 0x0a, 0x08, "", true, { [2] = "PRED", [7] = "SG" } },
	{ SPE_CLASS_MEMORY, 0xfe, 0x10, " UNSPEC-REG" },
	{ SPE_CLASS_MEMORY, 0xfe, 0x14, " MTE-TAG" },
	{ SPE_CLASS_MEMORY, 0xfe, 0x20, " MEMCPY" },
	{ SPE_CLASS_MEMORY, 0xff, 0x25, " MEMSET" },
	{ SPE_CLASS_MEMORY, 0xfe, 0x30, " NV-SYSREG" },
	{ SPE_CLASS_MEMORY, 0xfa, 0x40, " GCS", false, { [2] = "COMM" } },
	{ SPE_CLASS_BRANCH, 0xe0, 0x00, "B", false, { "COND", "IND", "GCS" } },
};

static void add_bit_names(struct buffer *text, uint64_t bits, const char *const *names,
			  size_t count)
{
	for (size_t bit = 0; bit < count; bit++)
		if (bits >> bit & 1 && names[bit])
			buffer_printf(text, " %s", names[bit]);
}

static void describe_events(struct buffer *text, uint64_t bits)
{
	buffer_add_text(text, "EV");
	add_bit_names(text, bits, event_names, COUNT_OF(event_names));
	for (size_t bit = 0; bit < COUNT_OF(event_names); bit++)
		if (bits >> bit & 1 && !event_names[bit])
			buffer_printf(text, " BIT%zu", bit);
}

static const struct operation_form *find_operation_form(unsigned class, uint8_t bits)
{
	for (size_t i = 0; i < COUNT_OF(operation_forms); i++)
		if (operation_forms[i].class == class &&
		    (bits & operation_forms[i].mask) == operation_forms[i].value)
			return &operation_forms[i];
	return NULL;
}

static void describe_operation(struct buffer *text, unsigned class, uint8_t bits)
{
	static const char *const branch_roles[] = { "", " CR-BL", " CR-RET", " CR-NON-BL-RET" };
	const struct operation_form *form = find_operation_form(class, bits);

	if (class == SPE_CLASS_MEMORY)
		buffer_add_text(text, bits & 1 ? "ST" : "LD");
	if (!form) {
		buffer_printf(text, "%sOP-TYPE 0x%x (%u)", text->size ? " " : "", bits, class);
		return;
	}
	buffer_add_text(text, form->name);
	if (form->has_vector_length)
		buffer_printf(text, " EVLEN %d", 32 << (bits >> 4 & 7));
	add_bit_names(text, bits, form->bits, COUNT_OF(form->bits));
	if (class == SPE_CLASS_BRANCH)
		buffer_add_text(text, branch_roles[bits >> 3 & 3]);
}

static void describe_address(struct buffer *text, unsigned index, uint64_t payload)
{
	static const char *const code_names[] = { [SPE_ADDRESS_INSTRUCTION] = "PC",
						  [SPE_ADDRESS_TARGET] = "TGT",
						  [SPE_ADDRESS_PREVIOUS_TARGET] = "PBT" };
	uint64_t address = payload << 8 >> 8;
	unsigned top = payload >> 56;

	if (index == SPE_ADDRESS_DATA)
		buffer_printf(text, "VA 0x%" PRIx64, payload);
	else if (index == SPE_ADDRESS_PHYSICAL)
		buffer_printf(text, "PA 0x%" PRIx64 " ns=%u ch=%u pat=%x", address, top >> 7,
			      top >> 6 & 1, top & 0xf);
	else if (index < COUNT_OF(code_names))
		buffer_printf(text, "%s 0x%" PRIx64 " el%u ns=%u", code_names[index], address,
			      top >> 5 & 3, top >> 7);
	else
		buffer_printf(text, "ADDR 0x%" PRIx64 " (%u)", payload, index);
}

static void describe_counter(struct buffer *text, unsigned index, uint64_t cycles)
{
	static const char *const names[] = { [SPE_COUNTER_TOTAL] = "TOT",
					     [SPE_COUNTER_ISSUE] = "ISSUE",
					     [SPE_COUNTER_TRANSLATION] = "XLAT" };

	if (index < COUNT_OF(names))
		buffer_printf(text, "LAT %" PRIu64 " %s", cycles, names[index]);
	else
		buffer_printf(text, "LAT %" PRIu64 " (%u)", cycles, index);
}

static void describe_packet(struct buffer *text, const struct spe_packet *packet)
{
	switch (packet->kind) {
	case SPE_PACKET_PADDING:
	case SPE_PACKET_ALIGNMENT:
		buffer_add_text(text, "PAD");
		break;
	case SPE_PACKET_END:
		buffer_add_text(text, "END");
		break;
	case SPE_PACKET_TIMESTAMP:
		buffer_printf(text, "TS %" PRIu64, packet->payload);
		break;
	case SPE_PACKET_EVENTS:
		describe_events(text, packet->payload);
		break;
	case SPE_PACKET_DATA_SOURCE:
		buffer_printf(text, "DATA-SOURCE %" PRIu64, packet->payload);
		break;
	case SPE_PACKET_OPERATION:
		describe_operation(text, packet->index, packet->payload);
		break;
	case SPE_PACKET_CONTEXT:
		buffer_printf(text, "CONTEXT 0x%" PRIx64 " el%u", packet->payload,
			      packet->index + 1);
		break;
	case SPE_PACKET_COUNTER:
		describe_counter(text, packet->index, packet->payload);
		break;
	case SPE_PACKET_ADDRESS:
		describe_address(text, packet->index, packet->payload);
		break;
	}
}

static size_t padding_length(struct cursor in)
{
	size_t length = 0;

	while (length < MIN(in.left, PADDING_IN_A_LINE) && !in.next[length])
		length++;
	return length;
}

static size_t describe(void *state UNUSED, struct cursor in, uint64_t offset, struct buffer *text)
{
	struct spe_packet packet;
	enum spe_status status = spe_packet_parse(in.next, in.left, offset, &packet);

	if (status != SPE_OK) {
		buffer_add_text(text, status == SPE_INVALID ? "Bad packet!" : "Incomplete packet!");
		return status == SPE_INVALID ? 1 : MIN(in.left, AUX_DUMPER_LOOKAHEAD);
	}
	describe_packet(text, &packet);
	return packet.kind == SPE_PACKET_PADDING ? padding_length(in) : packet.size;
}

const struct aux_dumper spe_dumper = { .kind = AUX_KIND_SPE,
				       .title = "ARM SPE",
				       .describe = describe };
