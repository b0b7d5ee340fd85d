# The tracker is a shared object for other people's programs, so it gets neither CFLAGS nor
# sanitizers. memprof carries it inside itself.

TRACKER_SOURCES := $(wildcard util/record/heap/tracker/*.c)
TRACKER := $(BUILD)/util/record/heap/libmemprof-heap.so
# Without this, x86 compilers turn a prefetch for writing into one for reading.
TRACKER_FLAGS = $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)),-mprfchw)
STANDALONE_SOURCES += $(TRACKER_SOURCES)

$(TRACKER): $(TRACKER_SOURCES) $(wildcard util/record/heap/tracker/*.h) util/record/heap/channel.h \
		util/heap/block.h | $(AFTER_DEPS)
	$(call say,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) -O2 -fPIC -fno-plt -fvisibility=hidden \
		$(TRACKER_FLAGS) -fasynchronous-unwind-tables -shared -static-libgcc -Wl,-z,now,-z,defs \
		-Wl,--exclude-libs,ALL,--as-needed -s -o $@ $(TRACKER_SOURCES) -ldl

$(BUILD)/util/record/heap/preload.o: $(TRACKER)
$(addprefix $(BUILD)/util/record/heap/preload.,o tidy): FILE_FLAGS = -DTRACKER_FILE='"$(TRACKER)"'
