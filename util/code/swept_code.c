// SPDX-License-Identifier: GPL-2.0-only
/*
 * x86 instructions cannot be decoded backwards, so the code is decoded forwards once (a linear
 * sweep), and each address gets marks. They tell what is sure to have run before an IP:
 *
 *		test eax, eax		START
 *		jz done			START FOLLOWS
 *		inc [rdi]		START FOLLOWS
 *	done:	mov rbx, [rsi]		START FOLLOWS JUMPED_TO BRANCHED_TO
 *		ret			START FOLLOWS
 *
 * From the ret the walk goes back to the mov, and ends there: the inc may have been skipped.
 */
#include "util/code/swept_code.h"

#include <assert.h>

#include "util/code/jump_table.h"

enum {
	STORE_SKID = 4, /* how many instructions after a slow store its tick may land */
	DOUBTFUL_AFTER_DATA = 8, /* instructions */
	LOWEST_ADDRESS = 4096, /* smaller constants are plain numbers */
};

struct sweep {
	const struct instruction_set *set;
	unsigned skid; /* for so many more instructions, a tick may be an earlier access's */
	bool jumps_indirectly;
	ARRAY(uint64_t) constants; /* addresses that the code names: a jump table is among them */
};

size_t code_source_read(const struct code_source *source, uint64_t addr, void *bytes, size_t size)
{
	return source->image ? image_read(source->image, addr, bytes, size) :
			       source->read_thread(source->tid, addr, bytes, size);
}

void swept_code_add_target(struct swept_code *code, uint64_t target, enum code_mark mark)
{
	if (range_has(code->range, target))
		code->marks[target - code->range.start] |= mark;
	else
		ARRAY_PUSH(&code->exits, target);
}

bool swept_code_decode(const struct swept_code *code, const struct instruction_set *set,
		       uint64_t addr, struct instruction *out)
{
	return range_has(code->range, addr) && set->decode(code->bytes + (addr - code->range.start),
							   code->range.end - addr, addr, out);
}

/*
 * A tick at the target may be due to the way there: if the jump follows an access that may be
 * slow, or is a forward branch, which may be mispredicted. Such a target is BRANCHED_TO.
 */
static void note_jump(struct swept_code *code, const struct sweep *sweep, uint64_t addr,
		      const struct instruction *jump)
{
	bool backwards = jump->target <= addr;

	swept_code_add_target(code, jump->target, backwards ? MARK_LOOPED_TO : MARK_JUMPED_TO);
	if (sweep->skid || (!backwards && jump->flow == FLOW_BRANCH))
		swept_code_add_target(code, jump->target, MARK_BRANCHED_TO);
}

static void note_instruction(struct swept_code *code, struct sweep *sweep, uint64_t addr,
			     const struct instruction *instruction)
{
	const struct formula *address = &instruction->operand.address;
	uint64_t constants[JUMP_TABLE_MAX_CANDIDATES];

	if (instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_JUMP)
		note_jump(code, sweep, addr, instruction);
	sweep->skid -= sweep->skid > 0;
	if (instruction->has_operand && address->base != sweep->set->stack_pointer &&
	    (address->base != sweep->set->frame_pointer || instruction->operand.atomic))
		sweep->skid = MAX(sweep->skid, instruction->operand.writes ? STORE_SKID : 1);
	sweep->jumps_indirectly |= instruction->flow == FLOW_INDIRECT_JUMP;
	for (size_t i = jump_table_candidates(instruction, constants); i--;)
		ARRAY_PUSH(&sweep->constants, constants[i]);
}

/* Zeros between functions would decode, and put the sweep out of step. */
static bool is_padding(const struct swept_code *code, const struct instruction_set *set,
		       size_t offset, bool reachable)
{
	return !reachable && set->alignment == 1 && !code->bytes[offset];
}

static void sweep_code(struct swept_code *code, struct sweep *sweep)
{
	const struct instruction_set *set = sweep->set;
	struct instruction instruction;
	bool reachable = false; /* from the instruction before */

	for (uint64_t addr = code->range.start; addr < code->range.end;) {
		size_t offset = addr - code->range.start;

		if (is_padding(code, set, offset, reachable) ||
		    !swept_code_decode(code, set, addr, &instruction)) {
			code->marks[offset] |= MARK_DATA;
			reachable = false;
			addr += set->alignment;
			continue;
		}
		code->marks[offset] |= MARK_START | (reachable ? MARK_FOLLOWS : 0);
		note_instruction(code, sweep, addr, &instruction);
		reachable = instruction.flow == FLOW_NEXT || instruction.flow == FLOW_BRANCH;
		addr += instruction.length;
	}
}

/*
 * Generated code lies among data, some of which decodes. So what follows data is not walked back
 * into, until a jump leads to it or the sweep has had time to find the true boundaries.
 */
static void doubt_code_after_data(struct swept_code *code)
{
	uint8_t *end = code->marks + (code->range.end - code->range.start);
	bool previous_doubted = false;
	unsigned doubt = 0;

	for (uint8_t *mark = code->marks; mark < end; mark++) {
		if (*mark & MARK_DATA)
			doubt = DOUBTFUL_AFTER_DATA;
		if (!(*mark & MARK_START))
			continue;
		if (previous_doubted)
			*mark &= ~MARK_FOLLOWS;
		previous_doubted = doubt && !(*mark & MARK_TARGET);
		doubt = previous_doubted ? doubt - 1 : 0;
	}
}

struct table_targets {
	struct swept_code *code;
	struct address_range mapped;
};

static bool add_table_target(void *context, uint64_t target)
{
	struct table_targets *targets = context;

	if (range_has(targets->mapped, target))
		swept_code_add_target(targets->code, target, MARK_LOOPED_TO);
	return range_has(targets->mapped, target);
}

static void follow_jump_table(struct swept_code *code, const struct code_source *source,
			      uint64_t addr)
{
	struct table_targets targets = { code, source->mapped };
	uint8_t bytes[JUMP_TABLE_MAX_BYTES];

	if (addr < LOWEST_ADDRESS)
		return;
	size_t size = code_source_read(source, addr, bytes, sizeof(bytes));
	struct jump_table table = { addr, cursor_of(bytes, size, false) };

	jump_table_walk(&table, add_table_target, &targets);
	/* Some linkers leave pointers at zero in the file, for the loader to fill in. */
	if (source->bias && size >= sizeof(uint64_t) && !load_u64(bytes)) {
		table.bytes.left =
			source->read_thread(source->tid, addr + source->bias, bytes, sizeof(bytes));
		table.bias = source->bias;
		jump_table_walk(&table, add_table_target, &targets);
	}
}

void swept_code_init(struct swept_code *code, const struct code_source *source,
		     struct address_range range)
{
	size_t size = range.end - range.start;
	struct sweep sweep = { source->set };

	*code = (struct swept_code){ .bytes = xmalloc(size + 1), .marks = xcalloc(size + 1, 1) };
	range.end = range.start + code_source_read(source, range.start, code->bytes, size);
	code->range = range;
	sweep_code(code, &sweep);
	if (sweep.jumps_indirectly && source->set->plain_jump_tables)
		ARRAY_FOR_EACH(constant, &sweep.constants)
			follow_jump_table(code, source, *constant);
	else
		code->has_hidden_targets = sweep.jumps_indirectly;
	doubt_code_after_data(code);
	ARRAY_FREE(&sweep.constants);
}

static bool has_mark(const struct swept_code *code, uint64_t addr, enum code_mark mark)
{
	return range_has(code->range, addr) && (code->marks[addr - code->range.start] & mark);
}

/* Whether the nearest loop starts before @ip, so that any loop back to @ip is an outer one. */
static bool is_inside_loop(const struct swept_code *code, const struct instruction_set *set,
			   uint64_t ip)
{
	struct instruction next;
	uint64_t addr = ip;

	for (int left = BLOCK_AFTER; left && swept_code_decode(code, set, addr, &next); left--) {
		if ((next.flow == FLOW_BRANCH || next.flow == FLOW_JUMP) && next.target <= ip)
			return next.target < ip;
		if (next.flow != FLOW_NEXT && next.flow != FLOW_BRANCH)
			break;
		addr += next.length;
	}
	return false;
}

enum join swept_code_join(const struct swept_code *code, const struct instruction_set *set,
			  uint64_t ip)
{
	if (code->has_hidden_targets || !has_mark(code, ip, MARK_FOLLOWS) ||
	    !has_mark(code, ip, MARK_TARGET) ||
	    (has_mark(code, ip, MARK_LOOPED_TO) && !is_inside_loop(code, set, ip)))
		return JOIN_NONE;
	return has_mark(code, ip, MARK_BRANCHED_TO) ? JOIN_OF_BRANCHES : JOIN_OF_JUMPS;
}

uint64_t swept_code_walk_back(const struct swept_code *code, uint64_t ip, unsigned max_steps,
			      bool in_sequence)
{
	for (; max_steps && has_mark(code, ip, MARK_FOLLOWS); max_steps--, in_sequence = false) {
		if (!in_sequence && (code->has_hidden_targets || has_mark(code, ip, MARK_TARGET)))
			break;
		do {
			assert(ip > code->range.start); /* what FOLLOWS has a START before it */
			ip--;
		} while (!has_mark(code, ip, MARK_START));
	}
	return ip;
}

void swept_code_fini(struct swept_code *code)
{
	free(code->bytes);
	free(code->marks);
	ARRAY_FREE(&code->exits);
}
