if HAVE_CMOCKA
test_programs += tests/test_gaps tests/test_outputs

# Preloaded into the program. -rpath makes libtool build a shared object.
check_LTLIBRARIES += tests/cluster-node.la
tests_cluster_node_la_SOURCES = tests/cluster_node.c
tests_cluster_node_la_LDFLAGS = $(module_flags) -rpath /nowhere
endif
