// SPDX-License-Identifier: GPL-2.0-only
/* Unwinds this very program, and compares the result with that of the compiler's own unwinder. */
#include <execinfo.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#include "arch/arm64/instruction.h"
#include "arch/x86/instruction.h"
#include "tests/support/live_process.h"
#include "tests/support/unit.h"
#include "util/base/scoped.h"
#include "util/code/unwind.h"
#include "util/perfdata/extensions/soft_access.h"
#include "util/symbol/own_code.h"

#define NOINLINE __attribute__((noinline))
/* After a call, this keeps it from becoming a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

enum {
	ROOM = 64,
	STACK_BYTES = 64 << 10,
};

static struct {
	struct snapshot snapshot;
	uint8_t stack[STACK_BYTES];
	const uint8_t *stack_end;
	void *expected[ROOM];
	int expected_count;
} taken;

#ifdef __x86_64__
static const struct instruction_set *const host = &x86_instruction_set;

static void take_registers(const mcontext_t *context)
{
	static const int by_dwarf_number[] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
					       REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
					       REG_R12, REG_R13, REG_R14, REG_R15 };

	for (size_t i = 0; i < COUNT_OF(by_dwarf_number); i++)
		registers_set(&taken.snapshot.registers, (int)i,
			      context->gregs[by_dwarf_number[i]]);
	taken.snapshot.ip = context->gregs[REG_RIP];
}
#else
static const struct instruction_set *const host = &arm64_instruction_set;

static void take_registers(const mcontext_t *context)
{
	for (int i = 0; i < host->stack_pointer; i++)
		registers_set(&taken.snapshot.registers, i, context->regs[i]);
	registers_set(&taken.snapshot.registers, host->stack_pointer, context->sp);
	taken.snapshot.ip = context->regs[host->link_register];
}
#endif

static NOINLINE __attribute__((no_sanitize("address"))) void take_snapshot(void)
{
	ucontext_t context;
	void *frames[ROOM];
	volatile size_t size = 0; /* getcontext() may return twice */

	getcontext(&context);
	taken.snapshot = (struct snapshot){ .pid = getpid(), .tid = getpid() };
	take_registers(&context.uc_mcontext);
	uint64_t sp = taken.snapshot.registers.values[host->stack_pointer];
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the stack pointer */
	const volatile uint8_t *stack = (void *)sp;

	for (; size < STACK_BYTES && stack + size < taken.stack_end; size++)
		taken.stack[size] = stack[size];
	taken.snapshot.stack = cursor_of(taken.stack, size, false);
	int count = backtrace(frames, ROOM), first = 0;

	while (frames[first] != __builtin_return_address(0))
		first++;
	taken.expected_count = count - first;
	memcpy(taken.expected, frames + first, taken.expected_count * sizeof(*frames));
}

/* The copy ends in the frame of this function, so no more than its callees can be unwound. */
static NOINLINE void under_stack_end(void (*function)(void))
{
	taken.stack_end = __builtin_frame_address(0);
	function();
	STAY();
}

static size_t unwind_taken(uint64_t *returns, size_t room)
{
	SCOPED(resolver) resolver = { .set = host };

	live_process_map(&resolver, getpid());
	return resolver_unwind(&resolver, &taken.snapshot, returns, room);
}

static void expect_same_callers(size_t at_least)
{
	uint64_t returns[ROOM];
	size_t count = unwind_taken(returns, ROOM);

	assert_in_range(count, at_least, taken.expected_count - 1);
	for (size_t i = 0; i < count; i++)
		assert_int_equal(returns[i], (uintptr_t)taken.expected[i]);
}

static NOINLINE void realign_stack(void)
{
	static volatile size_t size = 100;
	_Alignas(256) char aligned[256];
	char *variable = __builtin_alloca(size);

	take_snapshot();
	__asm__ volatile("" : : "r"(aligned), "r"(variable) : "memory");
}

static int compare(const void *left UNUSED, const void *right UNUSED)
{
	realign_stack();
	return 0;
}

static NOINLINE void call_through_libc(void)
{
	int items[2] = { 0 };

	qsort(items, COUNT_OF(items), sizeof(*items), compare);
	STAY();
}

TEST(callers_are_found_through_a_realigned_stack_and_the_c_library)
{
	under_stack_end(call_through_libc);
	expect_same_callers(4);
}

TEST(a_short_copy_or_little_room_gives_the_nearest_callers)
{
	uint64_t returns[ROOM];

	under_stack_end(call_through_libc);
	assert_int_equal(unwind_taken(returns, 2), 2);
	while (taken.snapshot.stack.left >= 512) {
		taken.snapshot.stack.left -= 512;
		expect_same_callers(0);
	}
	taken.snapshot.stack.left = 0;
	assert_int_equal(unwind_taken(returns, ROOM), 0);
}

TEST(a_return_address_outside_code_ends_the_walk)
{
	uint64_t returns[ROOM];

	under_stack_end(call_through_libc);
	for (size_t at = 0; at < taken.snapshot.stack.left; at += 8)
		if (load_u64(taken.stack + at) == (uintptr_t)taken.expected[1])
			memset(taken.stack + at, 1, 8);
	assert_int_equal(unwind_taken(returns, ROOM), 1);
}

#ifdef __x86_64__
static void on_signal(int number UNUSED)
{
	take_snapshot();
	STAY();
}

static NOINLINE void raise_signal(void)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
	raise(SIGUSR1);
	STAY();
}

TEST(a_signal_handler_leads_to_the_interrupted_instruction)
{
	under_stack_end(raise_signal);
	taken.expected[2] = (char *)taken.expected[2] + 1;
	expect_same_callers(5);
}

/* Never run. At `popped` the tables still say that the frame pointer is saved. */
__asm__(".text\n"
	"callee: .cfi_startproc\n"
	"	push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"
	"	pop %rbp; .cfi_def_cfa_offset 8\n"
	"popped: ret; .cfi_endproc\n"
	"	.cfi_startproc; .cfi_def_cfa %rbp, 16\n"
	"	call callee\n"
	"after_last_call: .cfi_endproc\n"
	"	.cfi_startproc; .cfi_undefined %rip\n"
	"	nop\n"
	"outermost: ret; .cfi_endproc");
extern const char popped[], after_last_call[], outermost[];

TEST(an_epilogue_and_a_call_that_ends_its_function_are_unwound)
{
	uint64_t stack[] = { (uintptr_t)after_last_call, 0, 0, (uintptr_t)outermost,
			     (uintptr_t)popped };
	uint64_t returns[ROOM];

	taken.snapshot = (struct snapshot){ getpid(), getpid(), (uintptr_t)popped,
					    .stack = cursor_of(stack, sizeof(stack), false) };
	registers_set(&taken.snapshot.registers, host->stack_pointer, 0x7000);
	assert_int_equal(unwind_taken(returns, ROOM), 1);
	registers_set(&taken.snapshot.registers, host->frame_pointer, 0x7010);
	assert_int_equal(unwind_taken(returns, ROOM), 2);
	assert_int_equal(returns[1], (uintptr_t)outermost);
}

#define WITH_FRAME(body)                                                     \
	".cfi_startproc; push %rbp; mov %rsp, %rbp; .cfi_def_cfa %rbp, 16\n" \
	"push %rbx; sub $8, %rsp;" body "; nop; leave; ret; .cfi_endproc\n"
__asm__(".text\n" WITH_FRAME("call callee; call callee; in_fixed_frame:")
		WITH_FRAME("call callee; before_alloca: sub %rax, %rsp") WITH_FRAME(
			"push %rax; push %rax; call callee; with_arguments: add $16, %rsp; call callee; after_arguments:"));
extern const char in_fixed_frame[], before_alloca[], with_arguments[], after_arguments[];

/* Every other word of the stack looks like a return address too. */
static uint64_t caller_from_stack_pointer_alone(const char *return_address, size_t callers_slot)
{
	uint64_t stack[8] = { (uintptr_t)return_address }, returns[2] = { 0 };

	for (size_t i = 1; i < COUNT_OF(stack); i++)
		stack[i] = (uintptr_t)(i == callers_slot ? outermost : popped);
	taken.snapshot = (struct snapshot){ getpid(), getpid(), (uintptr_t)popped,
					    .stack = cursor_of(stack, sizeof(stack), false) };
	registers_set(&taken.snapshot.registers, host->stack_pointer, 0x7000);
	unwind_taken(returns, COUNT_OF(returns));
	return returns[1];
}

TEST(the_prologue_gives_an_unknown_frame_pointer_only_if_the_frame_is_fixed)
{
	assert_int_equal(caller_from_stack_pointer_alone(in_fixed_frame, 4), (uintptr_t)outermost);
	assert_int_equal(caller_from_stack_pointer_alone(with_arguments, 6), (uintptr_t)outermost);
	assert_int_equal(caller_from_stack_pointer_alone(before_alloca, 4), 0);
	assert_int_equal(caller_from_stack_pointer_alone(after_arguments, 4), 0);
}
#endif

TEST(sampled_registers_follow_the_events_mask)
{
	/* RBX, RSP, the IP, the flags and R9. */
	uint64_t mask = 1 << 1 | 1 << 7 | 1 << 8 | 1 << 9 | 1 << 17, values[] = { 1, 2, 3, 4, 5 },
		 ip = 0;
	struct registers registers = { 0 };

	assert_true(registers_read_sampled(&registers, &ip, &x86_instruction_set, mask,
					   cursor_of(values, sizeof(values), false)));
	assert_int_equal(registers.known, 1 << 3 | 1 << 7 | 1 << 9);
	assert_int_equal(registers.values[3], 1);
	assert_int_equal(registers.values[9], 5);
	assert_int_equal(ip, 3);
	assert_false(registers_read_sampled(&registers, &ip, &x86_instruction_set, mask,
					    cursor_of(values, 32, false)));
}

TEST(callers_survive_the_raw_data)
{
	struct soft_callers written = { 0x7f0000001000,
					3,
					{ 0x7f0000000f00, 0x401000, UINT64_MAX } };
	struct soft_callers read = { written.ip };
	SCOPED(buffer) raw = { 0 };
	struct soft_access access = { 0 };

	soft_access_encode_with_callers(&raw, &(struct soft_access){ ROLE_NEARBY, 4 }, &written);
	assert_true(soft_access_parse(&access, cursor_of(raw.bytes, raw.size, false)));
	assert_true(access.role == ROLE_NEARBY && access.size == 4 && !access.presumed_addr);
	assert_true(soft_callers_parse(&read, cursor_of(raw.bytes, raw.size, false)));
	assert_memory_equal(&read, &written, sizeof(read));
	assert_false(soft_callers_parse(&read, cursor_of(raw.bytes, raw.size - 1, false)));
}

TEST(system_libraries_are_told_from_a_programs_own)
{
	static const char *const system[] = {
		"/usr/lib/x86_64-linux-gnu/liblzma.so.5.4.1",
		"/lib64/libssl.so.3",
		"/usr/lib/libz.so.1",
		"/opt/gcc/lib64/libgomp.so.1",
		"/nix/store/x-glibc/lib/libc.so.6",
	};
	static const char *const own[] = {
		"/usr/bin/memcached",
		"/usr/lib/postgresql/15/bin/postgres",
		"/usr/local/lib/libmine.so",
		"/usr/lib/x86_64-linux-gnu/app/plugin.so",
		"/home/me/lib/libmine.so",
		"/opt/libcache.so",
		"//anon",
	};

	for (size_t i = 0; i < COUNT_OF(system); i++)
		assert_true(own_code_is_system_library(system[i]));
	for (size_t i = 0; i < COUNT_OF(own); i++)
		assert_false(own_code_is_system_library(own[i]));
}

TEST(own_functions_are_told_in_each_language)
{
	static const struct {
		bool own;
		const char *function, *source;
	} cases[] = {
		{ false, "memcpy", "/usr/include/x86_64-linux-gnu/bits/string_fortified.h" },
		{ false, "_mm_store_si128",
		  "/usr/lib/gcc/x86_64-linux-gnu/12/include/emmintrin.h" },
		{ false, "_mm_store_si128",
		  "/usr/lib/llvm-14/lib/clang/14.0.6/include/emmintrin.h" },
		{ false, "boost::detail::atomic_increment", "/usr/include/boost/smart_ptr/a.hpp" },
		{ false, "void std::sort<int*>(int*, int*)", NULL },
		{ true, "std::vector<int> make<int>()", NULL },
		{ true, "core::Engine::run()", "/src/core/engine.cc" },
		{ true, "hit", "/home/me/app/include/stats.h" },
		{ false, "__aarch64_ldadd8_relax", NULL },
		{ false, "__aarch64_cas4_acq", "../../../src/libgcc/config/aarch64/lse.S" },
		{ false, "pthread_mutex_lock", NULL },
		{ true, "malloc", "/src/my_allocator.c" },
		{ true, "__list_add", "/src/list.h" },
		{ true, "sort.part.0", NULL },
		{ true, "hash.cold", "/src/hash.c" },
		{ false, "core::sync::atomic::atomic_add",
		  "/rustc/5980/library/core/src/sync/atomic.rs" },
		{ false, "<alloc::sync::Arc<T> as core::clone::Clone>::clone", NULL },
		{ true, "shards::work", "/src/shards.rs" },
		{ false, "sync.(*Mutex).Lock", "/usr/lib/go/src/sync/mutex.go" },
		{ false, "sync/atomic.(*Int64).Add", "sync/atomic/type.go" },
		{ false, "runtime.chansend", NULL },
		{ false, "slices.Sort[go.shape.[]example.com/app.T]", NULL },
		{ false, "gcWriteBarrier", "/usr/lib/go/src/runtime/asm_amd64.s" },
		{ true, "main.count", "/src/main.go" },
		{ true, "go.uber.org/zap.New", "/go/pkg/mod/go.uber.org/zap/logger.go" },
		{ true, "app/sync.Run", "/src/app/sync/run.go" },
		{ false, "_gfortran_matmul_r8", NULL },
		{ false, "GOMP_critical_start", NULL },
		{ true, "__solver_MOD_step", NULL },
		{ true, "MAIN__._omp_fn.0", "/src/columns.f90" },
		{ true, NULL, NULL },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		if (own_code_has_function(cases[i].function, cases[i].source) != cases[i].own)
			fail_msg("%s is misjudged", cases[i].function);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(callers_are_found_through_a_realigned_stack_and_the_c_library),
		cmocka_unit_test(a_short_copy_or_little_room_gives_the_nearest_callers),
		cmocka_unit_test(a_return_address_outside_code_ends_the_walk),
#ifdef __x86_64__
		cmocka_unit_test(a_signal_handler_leads_to_the_interrupted_instruction),
		cmocka_unit_test(an_epilogue_and_a_call_that_ends_its_function_are_unwound),
		cmocka_unit_test(
			the_prologue_gives_an_unknown_frame_pointer_only_if_the_frame_is_fixed),
#endif
		cmocka_unit_test(sampled_registers_follow_the_events_mask),
		cmocka_unit_test(callers_survive_the_raw_data),
		cmocka_unit_test(system_libraries_are_told_from_a_programs_own),
		cmocka_unit_test(own_functions_are_told_in_each_language),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
