#include "cli/flag_line.h"

#include <string.h>

void add_flag(struct flag_line *line, const char *name, const char *value) {
  const char *quote = value && strpbrk(value, " \t\n\"'`$&|;<>()[]{}*?!#~\\") ? "'" : "";
  append(line->text, sizeof line->text, " --%s%s%s", name, value ? " " : "", quote);
  for (; value && *value; value++) {
    append(line->text, sizeof line->text, "%s%c", *value == '\'' ? "'\\'" : "", *value);
  }
  append(line->text, sizeof line->text, "%s", quote);
}

void add_given_flags(struct flag_line *line, const struct arguments *arguments, bool of_set,
                     bool (*is_wanted)(const char *name, const char *value)) {
  rec_option flag;
  for (int i = 0; any_flag_at(i, &flag); i++) {
    const char *value = i < FLAG_COUNT ? arguments->flag[i] : given_option(arguments, flag.name);
    if (value && i != FLAG_AND && of_set == !!flag.is_of_set && is_wanted(flag.name, value)) {
      add_flag(line, flag.name, flag.argument ? value : NULL);
    }
  }
}
