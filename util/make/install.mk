# Installing, and the source and Debian packages.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/memprof
INSTALL ?= install

PACKAGES_man := lowdown
PACKAGES_install := $(PACKAGES_man)
PACKAGES_deb := $(PACKAGES_man) dpkg-dev
PACKAGES_check += $(PACKAGES_man)

# A command's page goes to section 1, a topic's to section 7.
PAGES := $(patsubst Documentation/%.md,%,$(wildcard Documentation/*.md))
MAN_PAGES := $(patsubst %,man1/%.1,$(filter memprof%,$(PAGES))) \
	$(patsubst %,man7/memprof-%.7,$(filter-out memprof%,$(PAGES)))
MAN_ALIASES := man1/memprof-mem-record.1 man1/memprof-c2c-record.1 man1/memprof-report.1

define make_man_page
$(call say,MAN,$@)
@mkdir -p $(@D)
$(Q)util/make/man-page.sh $< $(@F) $(VERSION) >$@
endef

$(BUILD)/man/man1/%.1: Documentation/%.md util/make/man-page.sh | $(AFTER_DEPS)
	$(make_man_page)

$(BUILD)/man/man7/memprof-%.7: Documentation/%.md util/make/man-page.sh | $(AFTER_DEPS)
	$(make_man_page)

$(addprefix $(BUILD)/man/,$(MAN_ALIASES)):
	@mkdir -p $(@D)
	@echo .so man1/memprof-$(if $(findstring record,$(@F)),record,mem-report).1 >$@

MANUAL := README.md COPYING $(wildcard Documentation/*.md Documentation/*.svg Documentation/*.png)
BASH_COMPLETION := $(DATADIR)/bash-completion/completions/memprof
ZSH_COMPLETION ?= $(DATADIR)/zsh/site-functions/_memprof

# $(call install_each,FROM,TO,FILES) keeps each file's folder below TO.
install_each = $(Q)for file in $3; do \
	$(INSTALL) -D -m 644 "$1/$$file" "$(DESTDIR)$2/$$file" || exit; done

.PHONY: man install uninstall dist deb
man: $(addprefix $(BUILD)/man/,$(MAN_PAGES) $(MAN_ALIASES))
check-programs: man

install: all man
	$(INSTALL) -D -m 755 $(BUILD)/memprof "$(DESTDIR)$(BINDIR)/memprof"
	$(INSTALL) -D -m 644 cmd/completion/memprof.bash "$(DESTDIR)$(BASH_COMPLETION)"
	$(INSTALL) -D -m 644 cmd/completion/memprof.zsh "$(DESTDIR)$(ZSH_COMPLETION)"
	$(call install_each,$(BUILD)/man,$(MANDIR),$(MAN_PAGES) $(MAN_ALIASES))
	$(call install_each,.,$(DOCDIR),$(MANUAL))

uninstall:
	$(RM) "$(DESTDIR)$(BINDIR)/memprof" "$(DESTDIR)$(BASH_COMPLETION)" "$(DESTDIR)$(ZSH_COMPLETION)"
	$(Q)$(RM) $(patsubst %,"$(DESTDIR)$(MANDIR)/%",$(MAN_PAGES) $(MAN_ALIASES)) \
		$(patsubst %,"$(DESTDIR)$(DOCDIR)/%",$(MANUAL))
	$(Q)rmdir "$(DESTDIR)$(DOCDIR)/Documentation" "$(DESTDIR)$(DOCDIR)" 2>/dev/null || true

dist:
	@mkdir -p $(BUILD)
	tar czf $(BUILD)/memprof-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
		--exclude=__pycache__ --transform='flags=r;s,^,memprof-$(VERSION)/,' \
		Makefile README.md COPYING cmd util arch ui tests Documentation \
		.ci .clang-format .clang-tidy .flake8 .gitignore

deb: all man
	$(RM) -r $(BUILD)/deb
	$(MAKE) -s install DESTDIR=$(abspath $(BUILD))/deb/debian/memprof PREFIX=/usr \
		ZSH_COMPLETION=/usr/share/zsh/vendor-completions/_memprof
	util/make/debian-package.sh $(BUILD)/deb $(VERSION) $(abspath $(BUILD))
