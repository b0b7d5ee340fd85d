// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/heap/tracker/new.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

#include "util/record/heap/tracker/log.h"
#include "util/record/heap/tracker/next.h"

/*
 * Every form takes up to two more integers or pointers, which travel in registers. So one
 * signature passes them all on.
 */
typedef void *new_function(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_function(void *block, uintptr_t second, uintptr_t third);

enum new_traits {
	PLAIN = 0,
	ARRAY = 1,
	ALIGNED = 2,
	NOTHROW = 4,
};

#define EACH_NEW(X)                                              \
	X(_Znwm, PLAIN)                                          \
	X(_Znam, ARRAY)                                          \
	X(_ZnwmRKSt9nothrow_t, NOTHROW)                          \
	X(_ZnamRKSt9nothrow_t, ARRAY | NOTHROW)                  \
	X(_ZnwmSt11align_val_t, ALIGNED)                         \
	X(_ZnamSt11align_val_t, ARRAY | ALIGNED)                 \
	X(_ZnwmSt11align_val_tRKSt9nothrow_t, ALIGNED | NOTHROW) \
	X(_ZnamSt11align_val_tRKSt9nothrow_t, ARRAY | ALIGNED | NOTHROW)

#define EACH_DELETE(X)                         \
	X(_ZdlPv)                              \
	X(_ZdaPv)                              \
	X(_ZdlPvm)                             \
	X(_ZdaPvm)                             \
	X(_ZdlPvRKSt9nothrow_t)                \
	X(_ZdaPvRKSt9nothrow_t)                \
	X(_ZdlPvSt11align_val_t)               \
	X(_ZdaPvSt11align_val_t)               \
	X(_ZdlPvmSt11align_val_t)              \
	X(_ZdaPvmSt11align_val_t)              \
	X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
	X(_ZdaPvSt11align_val_tRKSt9nothrow_t)

#define NEW_MEMBER(name, traits) new_function *(name);
#define DELETE_MEMBER(name) delete_function *(name);

/* All are NULL in a program that loads its C++ code later, if at all. */
static struct {
	_Alignas(128) bool delete_calls_free;
	EACH_NEW(NEW_MEMBER)
	EACH_DELETE(DELETE_MEMBER)
} operators;

/* Only the C++ library can call the new-handler and throw std::bad_alloc. */
static new_function *find_late(const char *name)
{
	static const char *const libraries[] = { "libstdc++.so.6", "libc++.so.1" };

	for (size_t i = 0; i < COUNT_OF(libraries); i++) {
		void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
		new_function *found = library ? dlsym(library, name) : NULL;

		if (found)
			return found;
	}
	abort();
}

static void *allocate_without_library(const char *name, unsigned traits, size_t size,
				      uintptr_t second, uintptr_t third)
{
	size_t bytes = MAX(size, 1);
	void *block = traits & ALIGNED ? next.memalign(second, bytes) : next.malloc(bytes);

	return block || traits & NOTHROW ? block : find_late(name)(size, second, third);
}

#define DEFINE_NEW(name, traits)                                                                \
	new_function tracked##name REPLACES(#name);                                             \
	void *tracked##name(size_t size, uintptr_t second, uintptr_t third)                     \
	{                                                                                       \
		void *block =                                                                   \
			next_ready() && operators.name ?                                        \
				operators.name(size, second, third) :                           \
				allocate_without_library(#name, traits, size, second, third);   \
                                                                                                \
		return log_allocated(block, size, (traits)&ARRAY ? BLOCK_NEW_ARRAY : BLOCK_NEW, \
				     CALLER);                                                   \
	}

static inline void release(delete_function *function, void *block, uintptr_t second,
			   uintptr_t third)
{
	if (!function || !operators.delete_calls_free)
		log_freed(block);
	if (function)
		function(block, second, third);
	else
		next.free(block);
}

#define DEFINE_DELETE(name)                                                \
	delete_function tracked##name REPLACES(#name);                     \
	void tracked##name(void *block, uintptr_t second, uintptr_t third) \
	{                                                                  \
		next_ready();                                              \
		release(operators.name, block, second, third);             \
	}

EACH_NEW(DEFINE_NEW)
EACH_DELETE(DEFINE_DELETE)

static struct code_range range_of_function(new_function *function)
{
	const ElfW(Sym) *symbol = NULL;
	Dl_info info;

	if (!function || !dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
		return (struct code_range){ 0 };
	return (struct code_range){ (uintptr_t)function, symbol->st_size };
}

#define LOOK_UP(name) operators.name = dlsym(RTLD_NEXT, #name);
#define LOOK_UP_NEW(name, traits) LOOK_UP(name)

void new_look_up(void)
{
	if (!dlsym(RTLD_NEXT, "_Znwm"))
		return;
	EACH_NEW(LOOK_UP_NEW)
	EACH_DELETE(LOOK_UP)
	next.plain_new = range_of_function(operators._Znwm);
	next.aligned_new = range_of_function(operators._ZnwmSt11align_val_t);
	/* The C++ library's does. That of jemalloc or tcmalloc goes straight to its own heap. */
	operators.delete_calls_free =
		code_range_has(code_range_of_module(dlsym(RTLD_NEXT, "_ZSt15get_new_handlerv")),
			       (uintptr_t)operators._ZdlPv);
}
