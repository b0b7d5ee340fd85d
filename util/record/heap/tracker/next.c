// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/heap/tracker/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>

#include "util/record/heap/tracker/log.h"
#include "util/record/heap/tracker/new.h"

struct next next;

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

struct code_range code_range_of_module(const void *address)
{
	struct code_range range = { .start = (uintptr_t)address };

	dl_iterate_phdr(widen_to_module, &range);
	return range;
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
	next.mmap = dlsym(RTLD_NEXT, "mmap64");
	next.mremap = dlsym(RTLD_NEXT, "mremap");
	next.munmap = dlsym(RTLD_NEXT, "munmap");
	next.tracker = code_range_of_module(find_functions);
	next.allocator = code_range_of_module(next.malloc);
}

bool next_look_up(void)
{
	static bool begun;
	int saved_errno = errno;

	if (begun)
		return false;
	begun = true;
	find_functions();
	new_look_up();
	while (dlerror())
		; /* the program must not find our failures there */
	next.ready = true;
	log_attach();
	errno = saved_errno;
	return true;
}

/* The first allocation may come before the C library has set up the environment, or never. */
__attribute__((constructor)) static void start_tracking(void)
{
	int saved_errno = errno;

	next_ready();
	log_attach();
	errno = saved_errno;
}
