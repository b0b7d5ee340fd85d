// SPDX-License-Identifier: GPL-2.0-only
/* A C program that loads each library in its arguments, calls its start(), and unloads it. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW);
		void (*start)(void) = library ? dlsym(library, "start") : NULL;

		if (!start)
			return 1;
		start();
		dlclose(library);
	}
	return 0;
}
