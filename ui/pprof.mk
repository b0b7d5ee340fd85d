# SPDX-License-Identifier: GPL-2.0-only
# protobuf-c writes pprof's files. It is linked statically, so that no command starts more slowly.

PACKAGES_build += libprotobuf-c-dev protobuf-c-compiler
PACKAGES_check += golang-go
LIBS += -l:libprotobuf-c.a

PPROF_CODE := $(BUILD)/generated/pprof.pb-c

$(PPROF_CODE).h: ui/export/pprof.proto | $(AFTER_DEPS)
	$(call say,PROTOC,$<)
	@mkdir -p $(@D)
	$(Q)protoc-c --proto_path=$(<D) --c_out=$(@D) $<

$(PPROF_CODE).o: $(PPROF_CODE).h
	$(call say,CC,$(PPROF_CODE).c)
	$(Q)$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $(PPROF_CODE).c

$(LIBRARY): $(PPROF_CODE).o

PPROF_USERS := $(addprefix $(BUILD)/ui/export/pprof,.o .tidy)
$(PPROF_USERS): FILE_FLAGS = -isystem $(BUILD)/generated
$(PPROF_USERS): $(PPROF_CODE).h
