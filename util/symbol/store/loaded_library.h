// SPDX-License-Identifier: GPL-2.0-only
/* For libraries that few runs need, and that would slow the start of every run if linked. */
#pragma once

#include <dlfcn.h>

/* The function @name of the dlopen()ed @library, with its declared type; or NULL. */
#define LIBRARY_FUNCTION(library, name) ((__typeof__(name) *)dlsym((library), #name))
