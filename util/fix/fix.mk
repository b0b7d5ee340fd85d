# `c2c fix` reads sources with tree-sitter. The library and its grammars go into a module that only
# a patch loads, so that the other commands start without them. NO_PARSERS=1 leaves it out.
#
# Debian has no grammars, so they come from their makers' npm packages. GRAMMAR_SRC names a folder
# that has those tarballs already, for a build without a network.

STANDALONE_SOURCES += util/fix/parsers/module.c
PACKAGES_check += patch golang-go rustc

ifndef NO_PARSERS
PACKAGES_build += libtree-sitter-dev $(if $(GRAMMAR_SRC)$(shell command -v npm),,npm)

PARSERS := $(BUILD)/memprof-parsers.so
INSTALLED_PARSERS = $(DESTDIR)$(BINDIR)/../lib/memprof/$(notdir $(PARSERS))
# Fetching is slow, so build/ and the build directories below it share one copy.
GRAMMARS := $(if $(filter build/%,$(BUILD)),build,$(BUILD))/grammars
GRAMMAR_OBJECTS := $(patsubst %,$(BUILD)/grammar-objects/%.o,c/parser cpp/parser cpp/scanner \
	go/parser rust/parser rust/scanner)

$(GRAMMARS)/unpacked: util/fix/parsers/grammars.sha256 | $(AFTER_DEPS)
	$(call say,FETCH,$(GRAMMARS))
	$(Q)util/fix/parsers/fetch-grammars.sh $< $(GRAMMARS) $(GRAMMAR_SRC)
	@touch $@

# They are generated tables, which take long to optimize and gain little.
$(GRAMMAR_OBJECTS): $(BUILD)/grammar-objects/%.o: $(GRAMMARS)/unpacked
	$(call say,CC,grammars/$*.c)
	@mkdir -p $(@D)
	$(Q)$(CC) -std=c11 -w -fPIC -I$(GRAMMARS)/$(*D) -c -o $@ $(GRAMMARS)/$*.c

$(PARSERS): util/fix/parsers/module.c util/fix/parsers/module.h $(GRAMMAR_OBJECTS)
	$(call say,LINK,$@)
	$(Q)$(CC) -std=c11 -I. $(WARNINGS) -O2 -fPIC -shared $(LDFLAGS) -Wl,-z,defs -o $@ $< \
		$(GRAMMAR_OBJECTS) -ltree-sitter

.PHONY: install-parsers uninstall-parsers
all check-programs: $(PARSERS)
install: install-parsers
uninstall: uninstall-parsers

install-parsers: $(PARSERS)
	$(INSTALL) -D -m 644 $< "$(INSTALLED_PARSERS)"

uninstall-parsers:
	$(RM) "$(INSTALLED_PARSERS)"
	$(Q)rmdir "$(DESTDIR)$(BINDIR)/../lib/memprof" 2>/dev/null || true
endif
