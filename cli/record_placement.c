#include "cli/record_placement.h"

#include "cli/placement.h"

static void record_as_dataset(struct output *output, const char *name, const double *numbers,
                              int64_t count) {
  output_block(output, output_dataset(output, name, H5T_NATIVE_DOUBLE, 1, &count), (int64_t[]){0},
               &count, numbers);
}

/* NumPy's formats have no attributes. An .npz always has the box. */
void record_placement(struct job *job) {
  struct output *output = &job->output;
  const struct format *format = output_format(output->name);
  const bool is_numpys = format == &npy_format || format == &npz_format;
  const enum placement placement = placement_of(job);
  if (placement == PLACED_NOWHERE) {
    return;
  }
  output_numbers(output, output->file, "origin", job->origin, job->ndim);
  if (placement != PLACED_IN_COORDINATES) {
    output_text(output, output->file, "box_unit", unit_of_box(job));
  }
  double centre[2];
  if (tangent_point(job, centre)) {
    output_numbers(output, output->file, "centre", centre, 2);
    if (is_numpys) {
      record_as_dataset(output, "centre", centre, 2);
    }
  }
  if (is_numpys) {
    record_as_dataset(output, "origin", job->origin, job->ndim);
  }
  if (format == &npy_format) {
    record_as_dataset(output, "box", job->box, job->ndim);
  }
}
