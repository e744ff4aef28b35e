if HAVE_CMOCKA
test_programs += tests/test_gaps tests/test_outputs

# Preloaded into the program. -rpath makes libtool build a shared object.
check_LTLIBRARIES += tests/cluster-node.la
tests_cluster_node_la_SOURCES = tests/cluster_node.c
tests_cluster_node_la_LDFLAGS = $(module_flags) -rpath /nowhere

if HAVE_CAIRO
test_programs += tests/test_plot
tests_test_plot_SOURCES = tests/test_plot.c $(reconstruct_plot_la_SOURCES)
tests_test_plot_CPPFLAGS = $(AM_CPPFLAGS) $(CAIRO_CFLAGS)
tests_test_plot_LDADD = $(LDADD) $(CAIRO_LIBS)
tests_test_plot_LDFLAGS = -Wl,--wrap=cairo_show_text
endif
endif
