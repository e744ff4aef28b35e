#include "io/tables/text_header.h"

#include "io/tables/names.h"

#include <stdlib.h>
#include <string.h>

static bool is_usual_unit(const char *text) {
  return is_among(text,
                  " m km cm mm ft deg degree degrees ° rad radian radians arcmin arcsec pc kpc mpc "
                  "k °c degc s hpa pa ppm % - ");
}

/* Cuts any brackets off both ends. */
static struct phrase without_brackets(const char *text) {
  struct phrase inner = {""};
  const bool has_brackets = strspn(text, "([") > 0 && has_ending(text, ") ]");
  append(inner.text, sizeof inner.text, "%.*s", (int)strlen(text) - 2 * has_brackets,
         text + has_brackets);
  return inner;
}

/* As "rain [mm]" or "x(m)", but not "P(z)" or "pos[0]". */
static void find_unit_in_name(struct row_field *field) {
  const char *name = field->name.text;
  const char *bracket = name + strcspn(name, "([");
  if (bracket == name || !has_ending(bracket, ") ]")) {
    return;
  }
  const struct phrase unit = without_brackets(bracket);
  const bool is_index = !unit.text[strspn(unit.text, "0123456789")];
  if (is_usual_unit(unit.text) || (!is_index && (*bracket == '[' || bracket[-1] == ' '))) {
    field->unit = unit;
  }
}

/* At least half of its fields must look like units. */
static bool is_row_of_units(const struct text_layout *layout, const char *line) {
  int64_t count = 0;
  int64_t units = 0;
  for (struct phrase field; next_field(&line, layout->separator, &field); count++) {
    units += !field.text[0] || strspn(field.text, "([") > 0 || strchr(field.text, '/') ||
             is_usual_unit(field.text);
  }
  return count >= layout->filled && count <= layout->columns && 2 * units >= count;
}

static void read_units(struct row_table *table, char separator, const char *line) {
  struct phrase field;
  for (int64_t i = 0; i < table->field_count && next_field(&line, separator, &field); i++) {
    const struct phrase unit = without_brackets(field.text);
    table->fields[i].unit = is_rule(unit.text) ? (struct phrase){""} : unit;
  }
}

/* ECSV describes each column in a comment, as "- {name: ra, unit: deg, datatype: float64}". */
static void read_described_units(struct row_table *table, const struct text_layout *layout) {
  static const char name_key[] = " - {name: ";
  static const char unit_key[] = ", unit: ";
  for (int64_t line = 0; line < layout->first_row; line++) {
    const char *text = layout->lines[line].text;
    const char *unit = strstr(text, unit_key);
    for (int64_t i = 0; unit && strstr(text, name_key) == text && i < table->field_count; i++) {
      struct row_field *field = &table->fields[i];
      const char *name = text + strlen(name_key);
      if (strlen(field->name.text) == (size_t)(unit - name) &&
          strstr(name, field->name.text) == name) {
        next_field(&(const char *){unit + strlen(unit_key)}, ',', &field->unit);
      }
    }
  }
}

/* Splits a line into `names` if it has one for each column, but for the first `unnamed`. */
static bool fits(const struct text_layout *layout, const char *line, int64_t unnamed,
                 struct phrase *names) {
  const char trials[] = {layout->separator, ',', ';', '\t', '|', ' '};
  for (int i = 0; i < (unnamed ? 1 : COUNT_OF(trials)); i++) {
    const int64_t count =
        unnamed + split_names(line, trials[i], names + unnamed, layout->columns - unnamed);
    if (count >= layout->filled && count <= layout->columns) {
      return true;
    }
  }
  memset(names, 0, sizeof *names * (size_t)layout->columns);
  return false;
}

/* The nearest line above that is not blank, or -1. */
static int64_t line_above(const struct text_layout *layout, int64_t line) {
  while (--line >= 0 && layout->lines[line].kind == LINE_BLANK) {
  }
  return line;
}

/* pandas names the columns of a plain array 0, 1, 2 and so on. */
static bool counts_from_zero(const char *line, char separator) {
  int count = 0;
  for (struct phrase field; next_field(&line, separator, &field); count++) {
    if (strcmp(field.text, number_text(count).text) != 0) {
      return false;
    }
  }
  return count > 1;
}

static void take_numbered_header(struct row_table *table, struct text_layout *layout) {
  const char *line = layout->lines[0].text;
  if (layout->first_row > 0 || layout->separator == ' ') {
    return;
  }
  if (*line == layout->separator && counts_from_zero(line + 1, layout->separator)) {
    layout->first_row = 1;
  } else if (counts_from_zero(line, layout->separator)) {
    dataset_add_note(&table->origin,
                     "its first line is taken as a point; if it is pandas' header, remove it");
  }
}

/* R gives no name to its column of the rows' names, which are words or whole numbers. */
static bool has_row_names(const struct text_layout *layout, int64_t header, struct phrase *names) {
  struct phrase first;
  next_field(&(const char *){layout->lines[layout->first_row].text}, layout->separator, &first);
  const bool may_be_name = layout->balance[0] < 0 || !first.text[strspn(first.text, "0123456789")];
  return may_be_name && layout->lines[header].kind == LINE_TEXT &&
         fits(layout, layout->lines[header].text, 1, names);
}

/* The names are in the nearest line that fits, or in the one above a row of units. */
static void find_names(struct row_table *table, const struct text_layout *layout,
                       struct phrase *names) {
  for (int64_t line = line_above(layout, layout->first_row); line >= 0;
       line = line_above(layout, line)) {
    const char *text = layout->lines[line].text;
    const int64_t above = line_above(layout, line);
    if (above >= 0 && layout->lines[above].kind >= layout->lines[line].kind &&
        is_row_of_units(layout, text) && fits(layout, layout->lines[above].text, 0, names)) {
      read_units(table, layout->separator, text);
      return;
    }
    if (fits(layout, text, 0, names)) {
      return;
    }
    if (has_row_names(layout, line, names)) {
      dataset_add_note(
          &table->origin,
          "its header is one name short, so the first column is taken to name the rows");
      return;
    }
  }
}

rec_status text_header_read(struct row_table *table, struct text_layout *layout) {
  struct phrase *names = calloc((size_t)layout->columns, sizeof *names);
  if (!names) {
    return NO_MEMORY(table->origin.label);
  }
  take_numbered_header(table, layout);
  find_names(table, layout, names);
  int64_t numbers = 0;
  for (int64_t i = 0; i < table->field_count; i++) {
    table->fields[i].name = names[i];
    table->fields[i].width = 1;
    find_unit_in_name(&table->fields[i]);
    numbers += parse_numbers(names[i].text, '\0', &(double){0}, 1);
  }
  if (numbers == table->field_count - 1 && names[0].text[0]) {
    dataset_add_note(
        &table->origin,
        "all but one of the names in its header are numbers, so it may be a damaged row");
  }
  free(names);
  read_described_units(table, layout);
  return REC_OK;
}
