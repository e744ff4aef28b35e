#include "report/coverage.h"

/* In k. A table that misses by more is likely to be in other units. */
static const double most_shortfall = 2;

static rec_status check_range(struct report *report, const struct request *request,
                              const struct spectrum *spectrum, const char *label) {
  const struct grid *grid = &request->problem.grid;
  if (spectrum->rows == 0) {
    return REC_OK;
  }
  const double shortfall = spectrum_shortfall(spectrum, grid->k_min, grid->k_max);
  if (shortfall == 1) {
    return REC_OK;
  }
  char *note = report_new_note(report);
  append(note, NOTE_BYTES, "%s covers k from %.4g to %.4g, but the grid needs %.4g to %.4g", label,
         exp(spectrum->nodes[0].log_k), exp(spectrum->nodes[spectrum->rows - 1].log_k), grid->k_min,
         grid->k_max);
  if (shortfall > most_shortfall && !request->options.extrapolate) {
    report->note_count--;
    return BAD_INPUT("%s; check that k = 2 pi / length and the box use the same unit, or pass "
                     "--extrapolate to continue the table as a power law",
                     note);
  }
  append(note, NOTE_BYTES, ": it is continued as a power law");
  return REC_OK;
}

static void note_transfer(struct report *report, const struct request *request) {
  const struct problem *problem = &request->problem;
  const struct transfer *transfer = &request->transfer;
  if (transfer->rows > 0 &&
      transfer->row[transfer->rows - 1][0] < problem->grid.k_max * (1 - 1e-12)) {
    append(report_new_note(report), NOTE_BYTES,
           "%s ends at k = %.4g, but the grid reaches %.4g: it is held at its last value, %g",
           problem->transfer_label, transfer->row[transfer->rows - 1][0], problem->grid.k_max,
           transfer->row[transfer->rows - 1][1]);
  }
}

static void note_mean(struct report *report, const struct request *request) {
  if (request->problem.wants_free_mean && !request->problem.model.free_mean && !is_joint(request)) {
    append(report_new_note(report), NOTE_BYTES,
           "the instrument removes k = 0, so the field's mean is fixed at 0; --mean VALUE gives it "
           "another");
  }
}

rec_status check_coverage(struct report *report, const struct request *request) {
  const struct problem *problem = &request->problem;
  TRY(request->has_own_power
          ? check_range(report, request, spectrum_of_field(problem, 0), problem->spectrum_label)
          : REC_OK);
  for (const struct request *set = request; set; set = set->next_set) {
    TRY(check_range(report, request, &set->problem.noise_spectrum,
                    set->problem.noise_spectrum_label));
    note_transfer(report, set);
  }
  note_mean(report, request);
  return REC_OK;
}
