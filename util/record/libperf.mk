# Distributions ship libperf only inside the kernel's source, so it is compiled from there.
# KERNEL_SRC names a source tree or a tarball; the default is the distribution's package.

PACKAGES_build += $(if $(KERNEL_SRC)$(wildcard /usr/src/linux-source-*.tar.*),,linux-source xz-utils)

ifneq ($(wildcard $(KERNEL_SRC)/tools/lib/perf),)
KERNEL_TREE := $(KERNEL_SRC)
else
# Unpacking is slow, so build/ and the build directories below it share one copy.
KERNEL_TREE := $(if $(filter build/%,$(BUILD)),build,$(BUILD))/kernel/$(or \
	$(notdir $(KERNEL_SRC)),packaged)

$(KERNEL_TREE)/tools/lib/perf/Build: | $(AFTER_DEPS)
	$(call say,UNPACK,$(KERNEL_TREE))
	$(Q)util/record/unpack-kernel.sh $(KERNEL_TREE) $(KERNEL_SRC)
endif

# Its content names the source in use, so that another KERNEL_SRC rebuilds what depends on it.
LIBPERF_STAMP := $(BUILD)/libperf/source
ifneq ($(file <$(LIBPERF_STAMP)),$(KERNEL_TREE))
.PHONY: $(LIBPERF_STAMP)
endif
$(LIBPERF_STAMP): | $(KERNEL_TREE)/tools/lib/perf/Build
	@mkdir -p $(@D)
	@echo $(KERNEL_TREE) >$@

KERNEL_ARCH = $(shell $(CC) -dumpmachine | sed -E \
	's/-.*//; s/x86_64|i.86/x86/; s/aarch64.*/arm64/; s/(powerpc|riscv|s390).*/\1/')
LIBPERF_FLAGS = -std=gnu11 $(addprefix -isystem $(KERNEL_TREE)/tools/,lib/perf/include lib \
	include arch/$(KERNEL_ARCH)/include arch/$(KERNEL_ARCH)/include/uapi include/uapi)

LIBPERF_PARTS := $(addprefix perf/,core cpumap evsel lib mmap threadmap xyarray) \
	api/debug api/fs/fs str_error_r zalloc
LIBPERF_OBJECTS := $(LIBPERF_PARTS:%=$(BUILD)/libperf/%.o)

$(LIBPERF_OBJECTS): $(BUILD)/libperf/%.o: $(LIBPERF_STAMP) | $(AFTER_DEPS)
	$(call say,CC,libperf/$*.c)
	@mkdir -p $(@D)
	$(Q)$(CC) $(LIBPERF_FLAGS) -I$(KERNEL_TREE)/tools/lib/api -D_FILE_OFFSET_BITS=64 -w \
		-fno-strict-aliasing $(CFLAGS) -c -o $@ $(KERNEL_TREE)/tools/lib/$*.c

$(BUILD)/libperf/libperf.a: $(LIBPERF_OBJECTS)
	$(Q)$(RM) $@ && $(AR) qcs $@ $^

STATIC_LIBS += $(BUILD)/libperf/libperf.a

LIBPERF_USERS := $(addprefix $(BUILD)/util/record/kernel_event,.o .tidy)
$(LIBPERF_USERS): FILE_FLAGS = $(LIBPERF_FLAGS)
$(LIBPERF_USERS): $(LIBPERF_STAMP)
