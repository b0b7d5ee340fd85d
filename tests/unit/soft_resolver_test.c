// SPDX-License-Identifier: GPL-2.0-only
/* The attribution rule, on code that lies in this process as generated code would. */
#include <sys/mman.h>
#include <unistd.h>

#include "arch/arm64/instruction.h"
#include "arch/x86/decoded.h"
#include "arch/x86/instruction.h"
#include "tests/support/live_process.h"
#include "tests/support/unit.h"
#include "util/base/scoped.h"
#include "util/record/soft/resolve/attribution.h"
#include "util/record/soft/resolve/joins.h"
#include "util/record/soft/watch/watch_hits.h"

enum {
	STACK = 0x7000,
	PROLOGUE_BYTES = 32,
	CODE_OFFSET = 101, /* after an odd number of zeros */
};

static _Alignas(4096) uint8_t page[4096];

struct bench {
	struct resolver resolver;
	struct snapshot snapshot;
	uint64_t stack[8];
	struct accesses found;
};

static void bench_fini(struct bench *bench)
{
	resolver_fini(&bench->resolver);
}

static void bench_init(struct bench *bench, const struct instruction_set *set)
{
	struct mapped_range range = {
		.start = (uintptr_t)page, .size = sizeof(page), .prot = PROT_EXEC, .path = "//anon"
	};

	*bench = (struct bench){ .resolver.set = set };
	bench->snapshot = (struct snapshot){
		.pid = getpid(),
		.tid = getpid(),
		.registers.known = UINT32_MAX,
		.stack = cursor_of(bench->stack, sizeof(bench->stack), false),
	};
	bench->snapshot.registers.values[set->stack_pointer] = STACK;
	bench->snapshot.registers.values[set->frame_pointer] = STACK + 16;
	processes_map(&bench->resolver.processes, getpid(), &range);
}

#define BENCH(set)           \
	SCOPED(bench) bench; \
	bench_init(&bench, &set##_instruction_set)
#define SET(number, value) (bench.snapshot.registers.values[number] = (value))
/* The sample falls between the two runs of code. Yields the address that gets the time, or 0. */
#define SAMPLE(before, after) \
	sample(&bench, before after, sizeof(before after) - 1, sizeof(before) - 1)

static uint64_t charged_at(struct bench *bench, const void *ip)
{
	bench->snapshot.ip = (uintptr_t)ip;
	resolver_find(&bench->resolver, &bench->snapshot, ARRIVAL_UNKNOWN, &bench->found);
	const struct access *charged = attribution_charge(&bench->found);

	return charged ? charged->addr : 0;
}

static uint64_t sample(struct bench *bench, const char *code, size_t size, size_t position)
{
	uint8_t *start = page + CODE_OFFSET - CODE_OFFSET % bench->resolver.set->alignment;

	memset(page, 0, sizeof(page));
	if (bench->resolver.set == &x86_instruction_set)
		memset(start - PROLOGUE_BYTES, 0x90, PROLOGUE_BYTES); /* NOP */
	memcpy(start, code, size);
	return charged_at(bench, start + position);
}

#define RET "\xc3"
#define LOCK_INC_RDI "\xf0\x48\xff\x07"
#define LOAD_RAX_FROM_RAX "\x48\x8b\x00"
#define LOAD_RAX_FROM_FRAME "\x48\x8b\x45\xf8" /* [rbp - 8] */

TEST(the_time_goes_to_the_access_before_the_ip)
{
	BENCH(x86);
	SET(X86_RDI, 0x5000);
	SET(X86_RSI, 0x6000);
	assert_int_equal(SAMPLE(LOCK_INC_RDI, "\x88\x46\x03" RET), 0x5000); /* mov [rsi + 3], al */
	assert_true(bench.found.items[0].atomic && bench.found.items[0].writes);
	assert_int_equal(bench.found.items[0].size, 8);
	assert_int_equal(bench.found.items[1].addr, 0x6003);
	assert_int_equal(bench.found.items[1].size, 1);
}

TEST(arithmetic_is_undone)
{
	BENCH(x86);
	SET(X86_RDI, 0x5040);
	/* vmovdqu [rdi], ymm0; add rdi, 64 */
	assert_int_equal(SAMPLE("\xc5\xfe\x7f\x07\x48\x83\xc7\x40", RET), 0x5000);
	assert_int_equal(bench.found.items[0].size, 32);
}

TEST(a_push_stores_below_the_stack_pointer_and_a_pop_loads_from_it)
{
	BENCH(x86);
	SAMPLE("\x90", "\x53\x5b" RET); /* push rbx; pop rbx */
	assert_int_equal(bench.found.items[0].addr, STACK - 8);
	assert_int_equal(bench.found.items[1].addr, STACK - 8);
}

TEST(a_mapping_that_is_cut_in_two_keeps_its_place_in_the_file)
{
	SCOPED(processes) processes = { 0 };
	struct mapped_range code = { .start = 0x10000,
				     .size = 0x3000,
				     .file_offset = 0x5000,
				     .prot = PROT_EXEC,
				     .path = "/app" };

	processes_map(&processes, 1, &code);
	processes_map(&processes, 1, &(struct mapped_range){ .start = 0x11000, .size = 0x1000 });
	const struct process *process = processes_get(&processes, 1);

	assert_int_equal(process_find(process, 0x10fff)->file_offset, 0x5000);
	assert_null(process_find(process, 0x11000));
	assert_int_equal(process_find(process, 0x12000)->file_offset, 0x7000);
}

TEST(arithmetic_that_loses_bits_is_not_undone)
{
	BENCH(x86);
	SET(X86_RDI, 0x5040);
	assert_int_equal(SAMPLE(LOCK_INC_RDI "\x83\xc7\x40", RET), 0); /* add edi, 64 */
}

TEST(an_unknown_access_does_not_pass_its_time_to_an_earlier_one)
{
	BENCH(x86);
	SET(X86_RDI, 0x5000);
	SET(X86_RAX, 0x6000);
	assert_int_equal(SAMPLE(LOCK_INC_RDI LOAD_RAX_FROM_RAX, RET), 0);
}

TEST(a_pointer_is_recovered_from_the_frame)
{
	BENCH(x86);
	bench.stack[1] = 0x5000;
	assert_int_equal(SAMPLE(LOAD_RAX_FROM_FRAME LOAD_RAX_FROM_RAX, RET), 0x5000);
}

TEST(a_frame_slot_that_was_overwritten_is_not_believed)
{
	BENCH(x86);
	bench.stack[1] = 0x5000;
	/* mov [rbp - 8], rax */
	assert_int_equal(SAMPLE(LOAD_RAX_FROM_FRAME LOAD_RAX_FROM_RAX "\x48\x89\x45\xf8", RET), 0);
}

TEST(a_store_that_may_have_hit_the_slot_is_heeded)
{
	BENCH(x86);
	bench.stack[1] = 0x5000;
	/* mov [rdx], rax; xor edx, edx */
	SAMPLE(LOAD_RAX_FROM_FRAME LOAD_RAX_FROM_RAX "\x48\x89\x02\x31\xd2", RET);
	assert_int_equal(bench.found.items[1].addr, 0);
}

TEST(a_slot_below_the_stack_pointer_is_known_from_the_store_to_it)
{
	BENCH(x86);
	SET(X86_RBP, STACK);
	SET(X86_RDI, 0x5000);
	/* mov [rbp - 8], rdi */
	assert_int_equal(SAMPLE("\x48\x89\x7d\xf8" LOAD_RAX_FROM_FRAME LOAD_RAX_FROM_RAX, RET),
			 0x5000);
}

TEST(the_walk_stops_at_a_branch_target)
{
	BENCH(x86);
	SET(X86_RDI, 0x5000);
	assert_int_equal(SAMPLE(LOCK_INC_RDI, "\x90\x75\xfd" RET), 0); /* again: nop; jnz again */
}

TEST(a_join_is_told_from_the_head_of_a_loop)
{
	BENCH(x86);
	/* jmp test; body: lock inc [rdi]; test: jz body; three nops; jnz test */
	SAMPLE("\xeb\x04" LOCK_INC_RDI, "\x74\xfa\x90\x90\x90\x75\xf9" RET);
	assert_int_equal(bench.found.join, JOIN_OF_JUMPS);
	/* body: lock inc [rdi]; join: jz body; lock inc [rdi]; jmp join */
	SAMPLE(LOCK_INC_RDI, "\x74\xfa" LOCK_INC_RDI "\xeb\xf8");
	assert_int_equal(bench.found.join, JOIN_OF_BRANCHES);
	SAMPLE("\x74\x04" LOCK_INC_RDI, RET); /* jz over it */
	assert_int_equal(bench.found.join, JOIN_OF_BRANCHES);
	SAMPLE(LOCK_INC_RDI, "\x90\x75\xfd" RET);
	assert_int_equal(bench.found.join, JOIN_NONE);
}

TEST(the_access_before_a_join_is_believed_only_with_proof)
{
	SCOPED(joins) joins = { 0 };
	struct sample_record at = { .pid = 1, .tid = 1, .time_ns = 1000000 };
	struct access suspect = { .ip = 0x400, .addr = 0x5000 };

	for (int tick = 1; tick <= 5; tick++)
		assert_int_equal(joins_believe(&joins, &at, JOIN_OF_JUMPS, &suspect), tick >= 4);
	assert_false(joins_believe(&joins, &at, JOIN_OF_BRANCHES, &suspect));
	for (int hit = 0; hit < 4; hit++, at.time_ns += 200000)
		joins_note_hit(&joins, &at, &suspect);
	assert_false(joins_believe(&joins, &at, JOIN_OF_BRANCHES, &suspect));
	for (int hit = 0; hit < 4; hit++, at.time_ns += 8000)
		joins_note_hit(&joins, &at, &suspect);
	assert_true(joins_believe(&joins, &at, JOIN_OF_BRANCHES, &suspect));
	assert_false(joins_believe(&joins, &(struct sample_record){ .pid = 1, .tid = 2 },
				   JOIN_OF_BRANCHES, &suspect));
	at.time_ns += UINT64_C(3000000000);
	assert_false(joins_believe(&joins, &at, JOIN_OF_BRANCHES, &suspect));
}

TEST(registers_that_contradict_the_walk_end_it)
{
	BENCH(x86);
	SET(X86_RDI, 0x5000);
	SET(X86_RAX, 7);
	assert_int_equal(SAMPLE(LOCK_INC_RDI "\x31\xc0", "\x90" RET), 0); /* xor eax, eax */
	SET(X86_RAX, 0);
	assert_int_equal(SAMPLE(LOCK_INC_RDI "\x31\xc0", RET), 0x5000);
}

TEST(a_string_instruction_is_charged_while_it_runs)
{
	BENCH(x86);
	SET(X86_RDI, 0x5000);
	SET(X86_RSI, 0x6000);
	assert_int_equal(SAMPLE("\x90", "\xf3\xa4" RET), 0); /* rep movsb */
	SET(X86_RCX, 9);
	assert_int_equal(SAMPLE("\x90", "\xf3\xa4" RET), 0x5000);
	assert_int_equal(bench.found.items[1].addr, 0x6000);
	assert_int_equal(SAMPLE("\x90\xf3\xa4", RET), 0);
}

TEST(a_masked_store_has_no_size_and_a_bit_number_leaves_no_address)
{
	BENCH(x86);
	SET(X86_RDI, 0x5000);
	/* vmovdqu8 [rdi]{k1}, ymm16 */
	assert_int_equal(SAMPLE("\x62\xe1\x7f\x29\x7f\x07", RET), 0x5000);
	assert_int_equal(bench.found.items[0].size, 0);
	assert_int_equal(SAMPLE("\x48\x0f\xab\x07", "\x90" RET), 0); /* bts [rdi], rax */
}

TEST(data_that_decodes_is_not_taken_for_code)
{
	BENCH(x86);
	SET(X86_RDI, 0x5000);
	/* ret; an invalid byte; then what reads as inc [rdi] */
	assert_int_equal(SAMPLE(RET "\x06\xff\x07", "\x90" RET), 0);
}

TEST(rewritten_code_is_decoded_again)
{
	BENCH(x86);
	SET(X86_RDI, 0x5000);
	SET(X86_RSI, 0x6000);
	assert_int_equal(SAMPLE(LOCK_INC_RDI, RET), 0x5000);
	assert_int_equal(SAMPLE("\xf0\x48\xff\x06", RET), 0x6000); /* lock inc [rsi] */
}

TEST(arm64_write_back_is_undone_and_a_tag_is_dropped)
{
	BENCH(arm64);
	SET(1, 0x2a00000000005010);
	SET(3, UINT32_MAX);
	/* stp x2, x3, [x1], 16; then ldr w0, [x1, w3, sxtw 2]; ret */
	assert_int_equal(SAMPLE("\x22\x0c\x81\xa8", "\x20\xd8\x63\xb8\xc0\x03\x5f\xd6"), 0x5000);
	assert_int_equal(bench.found.items[0].size, 16);
	assert_int_equal(bench.found.items[1].addr, 0x500c);
}

static bool trace_hit(struct bench *bench, uint64_t slot, unsigned slot_bytes, struct access *out)
{
	uint64_t values[16] = { 0 };
	struct sample_record hit = { .pid = getpid(),
				     .tid = getpid(),
				     .ip = bench->snapshot.ip,
				     .addr = slot,
				     .user_regs_abi = PERF_SAMPLE_REGS_ABI_64,
				     .user_regs = cursor_of(values, sizeof(values), false) };

	return watch_hit_trace(&(struct watch_hit){ .slot_bytes = slot_bytes }, &hit,
			       &bench->resolver, out);
}

TEST(a_watchpoint_places_a_load_that_lost_its_pointer_only_if_narrow_enough)
{
	struct access access;

	BENCH(x86);
	SAMPLE("\x8b\x00", RET); /* mov eax, [rax] */
	assert_true(trace_hit(&bench, 0x5008, 8, &access));
	assert_int_equal(access.addr, 0);
	assert_true(trace_hit(&bench, 0x500c, 4, &access));
	assert_int_equal(access.addr, 0x500c);
}

#ifdef __x86_64__
/* None of it is ever run. Each label follows an access, and only the first has no other way in. */
__asm__(".text\n"
	"switching: .cfi_startproc\n"
	"	lea cases(%rip), %rdx; jmp *%rax\n"
	"0:	incq (%rdi)\n"
	"in_sequence: incq (%rdi)\n"
	"second_case: jz cold_part; incq (%rdi)\n"
	"back_from_cold: nop; incq %fs:16\n"
	"after_tls: ret; .cfi_endproc\n"
	"cold_part: .cfi_startproc\n"
	"	jmp back_from_cold; .cfi_endproc\n"
	".cfi_startproc; lea labels(%rip), %rdx; jmp *(%rdx,%rax,8)\n"
	"1:	incq (%rdi)\n"
	"second_label: nop; ret; .cfi_endproc\n"
	".section .data.rel.ro\n"
	"labels: .quad 1b, second_label, 0\n"
	".section .rodata\n"
	"cases: .long 0b - cases, second_case - cases, 0\n"
	".text");
extern const char in_sequence[], second_case[], second_label[], back_from_cold[], after_tls[];

TEST(a_binary_gives_jump_tables_cold_parts_and_thread_local_data)
{
	BENCH(x86);
	live_process_map(&bench.resolver, getpid());
	SET(X86_RDI, 0x5000);
	assert_int_equal(charged_at(&bench, in_sequence), 0x5000);
	assert_int_equal(charged_at(&bench, second_case), 0);
	assert_int_equal(charged_at(&bench, second_label), 0);
	assert_int_equal(charged_at(&bench, back_from_cold), 0);
	assert_int_equal(charged_at(&bench, after_tls), (uintptr_t)__builtin_thread_pointer() + 16);
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_time_goes_to_the_access_before_the_ip),
		cmocka_unit_test(arithmetic_is_undone),
		cmocka_unit_test(a_push_stores_below_the_stack_pointer_and_a_pop_loads_from_it),
		cmocka_unit_test(a_mapping_that_is_cut_in_two_keeps_its_place_in_the_file),
		cmocka_unit_test(arithmetic_that_loses_bits_is_not_undone),
		cmocka_unit_test(an_unknown_access_does_not_pass_its_time_to_an_earlier_one),
		cmocka_unit_test(a_pointer_is_recovered_from_the_frame),
		cmocka_unit_test(a_frame_slot_that_was_overwritten_is_not_believed),
		cmocka_unit_test(a_store_that_may_have_hit_the_slot_is_heeded),
		cmocka_unit_test(a_slot_below_the_stack_pointer_is_known_from_the_store_to_it),
		cmocka_unit_test(the_walk_stops_at_a_branch_target),
		cmocka_unit_test(a_join_is_told_from_the_head_of_a_loop),
		cmocka_unit_test(the_access_before_a_join_is_believed_only_with_proof),
		cmocka_unit_test(registers_that_contradict_the_walk_end_it),
		cmocka_unit_test(a_string_instruction_is_charged_while_it_runs),
		cmocka_unit_test(a_masked_store_has_no_size_and_a_bit_number_leaves_no_address),
		cmocka_unit_test(data_that_decodes_is_not_taken_for_code),
		cmocka_unit_test(rewritten_code_is_decoded_again),
		cmocka_unit_test(arm64_write_back_is_undone_and_a_tag_is_dropped),
		cmocka_unit_test(
			a_watchpoint_places_a_load_that_lost_its_pointer_only_if_narrow_enough),
#ifdef __x86_64__
		cmocka_unit_test(a_binary_gives_jump_tables_cold_parts_and_thread_local_data),
#endif
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
