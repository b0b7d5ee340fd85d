# The tracker is a shared object for other people's programs, so it gets neither CFLAGS nor
# sanitizers. memprof carries it inside itself. It must load on musl, which lacks glibc's checking
# functions, and it edits its own symbol table: see tracker/next.c.

TRACKER_SOURCES := $(wildcard util/record/heap/tracker/*.c)
TRACKER := $(BUILD)/util/record/heap/libmemprof-heap.so
# Without this, x86 compilers turn a prefetch for writing into one for reading.
TRACKER_FLAGS = $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)),-mprfchw)
STANDALONE_SOURCES += $(TRACKER_SOURCES)

$(TRACKER): $(TRACKER_SOURCES) $(wildcard util/record/heap/tracker/*.h) util/record/heap/channel.h \
		util/heap/block.h util/base/cursor.h | $(AFTER_DEPS)
	$(call say,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) -O2 -fPIC -fno-plt -fvisibility=hidden \
		$(TRACKER_FLAGS) -fasynchronous-unwind-tables -shared -static-libgcc -Wl,-z,now,-z,defs \
		-U_FORTIFY_SOURCE -fno-stack-protector -Wl,-z,separate-code,--hash-style=both \
		-Wl,--exclude-libs,ALL,--as-needed -s -o $@ $(TRACKER_SOURCES) -ldl

$(BUILD)/util/record/heap/preload.o: $(TRACKER)
$(addprefix $(BUILD)/util/record/heap/preload.,o tidy): FILE_FLAGS = -DTRACKER_FILE='"$(TRACKER)"'
