libsim_la_SOURCES += \
	sim/report/advice.c sim/report/advice.h \
	sim/report/compare/compare.c sim/report/compare/compare.h \
	sim/report/compare/export.c sim/report/compare/export.h \
	sim/report/compare/layout_csv.c sim/report/compare/layout_plain.c \
	sim/report/compare/match.c sim/report/compare/match.h \
	sim/report/compare/number.c sim/report/compare/number.h \
	sim/report/compare/reader.c sim/report/compare/reader.h \
	sim/report/findings.c sim/report/findings.def sim/report/findings.h \
	sim/report/host_lines.c sim/report/host_lines.h \
	sim/report/input.c sim/report/input.h \
	sim/report/kernels.c sim/report/kernels.h \
	sim/report/launches.c sim/report/launches.h \
	sim/report/limits.c sim/report/limits.h \
	sim/report/lists.c sim/report/lists.h \
	sim/report/names.c \
	sim/report/output.c sim/report/output.h \
	sim/report/page/page.c \
	sim/report/policy.c sim/report/policy.h \
	sim/report/record.c sim/report/record.h \
	sim/report/saved.c sim/report/saved.h \
	sim/report/sections.h \
	sim/report/sources.c sim/report/sources.h \
	sim/report/terminal.c sim/report/terminal.h \
	sim/report/text.c sim/report/text.h \
	sim/report/text_comparison.c sim/report/text_exploration.c \
	sim/report/text_findings.c sim/report/text_profile.c \
	sim/report/values.c sim/report/values.h
# The C++ library has the demangler.
libsim_la_LIBADD += $(CSV_LIBS) -lstdc++

# The page's own files are compiled in as strings.
page_head = sim/report/page/head.html
page_style = sim/report/page/style.css
page_script = sim/report/page/elements.js sim/report/page/lanes.js sim/report/page/findings.js \
	sim/report/page/kernels.js sim/report/page/timeline.js sim/report/page/main.js
EXTRA_DIST += $(page_head) $(page_style) $(page_script)
nodist_libsim_la_SOURCES = sim/report/page/embedded.c
CLEANFILES += sim/report/page/embedded.c
sim/report/page/embedded.c: $(page_head) $(page_style) $(page_script)
	$(AM_V_GEN)$(MKDIR_P) sim/report/page && \
	embed() { \
	  echo "const unsigned char $$1[] = {"; shift; \
	  (cd $(srcdir) && od -An -v -tu1 "$$@") | sed 's/[0-9][0-9]*/&,/g'; echo '0};'; \
	} && \
	{ embed page_head $(page_head); embed page_style $(page_style); \
	  embed page_script $(page_script); } >$@.tmp && mv $@.tmp $@

check_PROGRAMS += tests/unit/record_test tests/unit/export_test
tests_unit_record_test_SOURCES = tests/unit/record_test.c
tests_unit_record_test_LDADD = $(unit_libs)
tests_unit_export_test_SOURCES = tests/unit/export_test.c
tests_unit_export_test_LDADD = $(unit_libs)
dist_doc_DATA += docs/record.md docs/reports.md
imagesdir = $(docdir)/images
dist_images_DATA = docs/images/banks.png docs/images/coalescing.png docs/images/race.png
