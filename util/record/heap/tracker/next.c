// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/heap/tracker/next.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

/* The tracker must load on musl too, which refuses a library that needs a symbol it lacks. */
#pragma weak dladdr1

struct next next;

/* Takes the place of glibc's for our copy of libgcc, for the same reason. */
int find_object(void *address, void *result) __asm__("_dl_find_object");

int find_object(void *address, void *result)
{
	return next.find_object(address, result);
}

static int widen_to_module(struct dl_phdr_info *module, size_t size UNUSED, void *context)
{
	struct code_range *wanted = context;

	for (size_t i = 0; i < module->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
		struct code_range range = { module->dlpi_addr + segment->p_vaddr,
					    segment->p_memsz };

		if (segment->p_type == PT_LOAD && code_range_has(range, wanted->start)) {
			*wanted = range;
			return 1;
		}
	}
	return 0;
}

/* The loaded segment that holds @address. */
static struct code_range code_range_of_module(const void *address)
{
	struct code_range range = { .start = (uintptr_t)address };

	dl_iterate_phdr(widen_to_module, &range);
	return range;
}

/* Empty for the stub through which a program that is not position-independent takes an address. */
static struct code_range range_of_function(const void *function)
{
	const ElfW(Sym) *symbol = NULL;
	Dl_info info;

	if (!function || !dladdr1 || !dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT) ||
	    !symbol || symbol->st_shndx == SHN_UNDEF)
		return (struct code_range){ 0 };
	return (struct code_range){ (uintptr_t)function, symbol->st_size };
}

static void find_functions(void)
{
	next.malloc = dlsym(RTLD_NEXT, "malloc");
	next.calloc = dlsym(RTLD_NEXT, "calloc");
	next.realloc = dlsym(RTLD_NEXT, "realloc");
	next.free = dlsym(RTLD_NEXT, "free");
	next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
	next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
	next.memalign = dlsym(RTLD_NEXT, "memalign");
	next.valloc = dlsym(RTLD_NEXT, "valloc");
	next.pvalloc = dlsym(RTLD_NEXT, "pvalloc");
	next.mmap = dlsym(RTLD_NEXT, sizeof(long) == sizeof(int64_t) ? "mmap" : "mmap64");
	next.mremap = dlsym(RTLD_NEXT, "mremap");
	next.munmap = dlsym(RTLD_NEXT, "munmap");
}

#define LOOK_UP(name) next.name = dlsym(RTLD_NEXT, #name);
#define LOOK_UP_NEW(name, traits) LOOK_UP(name)

static void find_operators(void)
{
	EACH_NEW(LOOK_UP_NEW)
	EACH_DELETE(LOOK_UP)
}

/* The linker defines it. */
extern char tracker_base[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));

static void *own_table(ElfW(Sxword) tag)
{
	const ElfW(Dyn) *entry = _DYNAMIC;
	uintptr_t base = (uintptr_t)tracker_base;

	while (entry->d_tag != tag)
		entry++;
	/* glibc has added the base already, and musl has not. */
	return tracker_base + entry->d_un.d_ptr - (entry->d_un.d_ptr < base ? 0 : base);
}

/*
 * In a program without C++, a plug-in that is loaded later would be bound to our operators, though
 * it brings its own or a C++ library's. No wrapper can pass each call to the right one, since a
 * tail call hides its caller. So the operators leave our symbol table: the loader passes over a
 * symbol whose value is 0. The plug-in's blocks are still seen where it calls malloc().
 */
static void withdraw_operators(void)
{
	ElfW(Sym) *symbols = own_table(DT_SYMTAB);
	const char *names = own_table(DT_STRTAB);
	size_t count = ((const Elf_Symndx *)own_table(DT_HASH))[1];
	size_t size = (uintptr_t)(symbols + count) - (uintptr_t)tracker_base;

	/* The linker is told to keep code out of these pages. */
	if (mprotect(tracker_base, size, PROT_READ | PROT_WRITE))
		return;
	for (ElfW(Sym) *symbol = symbols; symbol < symbols + count; symbol++)
		if (names[symbol->st_name] == '_' && names[symbol->st_name + 1] == 'Z')
			symbol->st_value = 0;
	mprotect(tracker_base, size, PROT_READ);
}

static void find_ranges(void)
{
	const void *first_malloc = dlsym(RTLD_DEFAULT, "malloc");

	next.tracker = code_range_of_module(find_ranges);
	next.allocator = code_range_of_module(next.malloc);
	next.loader = code_range_of_module(dlsym(RTLD_NEXT, "_dl_debug_state"));
	next.preempted = !code_range_has(next.tracker, (uintptr_t)first_malloc) &&
			 range_of_function(first_malloc).size;
	if (!next._Znwm)
		return;
	next.plain_new = range_of_function(next._Znwm);
	next.aligned_new = range_of_function(next._ZnwmSt11align_val_t);
	/* The C++ library's does. That of jemalloc or tcmalloc goes straight to its own heap. */
	next.delete_calls_free =
		code_range_has(code_range_of_module(dlsym(RTLD_NEXT, "_ZSt15get_new_handlerv")),
			       (uintptr_t)next._ZdlPv);
}

static enum next_mode find_mode(void)
{
	/* Those that replace the allocator have it; UBSan, which does no harm, does not. */
	if (dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size"))
		return NEXT_SANITIZER;
	return dlsym(RTLD_NEXT, "gnu_get_libc_version") ? NEXT_GLIBC : NEXT_MUSL;
}

void next_look_up(void)
{
	static bool begun;

	if (begun)
		return;
	begun = true;
	enum next_mode mode = find_mode();

	find_functions();
	next.find_object = dlsym(RTLD_NEXT, "_dl_find_object");
	if (dlsym(RTLD_NEXT, "_Znwm"))
		find_operators();
	else
		withdraw_operators();
	if (mode != NEXT_SANITIZER)
		find_ranges();
	while (dlerror())
		; /* the program must not find our failures there */
	next.mode = mode;
}
