#include "report/gravity.h"

#include "model/gravity/gravity.h"
#include "model/joint/joint.h"

/* The linear density at which a sphere collapses (Gunn and Gott 1972). Cells of less rms are too
 * small as well if particles cross several, unless a bulk flow does that in a smooth field. */
static const double collapse_density = 1.686;
static const double nonlinear_density = 1;
static const double most_displacement = 2;

void report_gravity(struct report *report, const struct posterior *posterior) {
  const struct chain *chain =
      posterior->joint ? &posterior->joint->sets->chain : &posterior->term.chain;
  if (!chain->gravity) {
    return;
  }
  const double rms = sqrt(chain->prior->field_variance) * chain->prior->field_unit;
  report->displacement_rms = gravity_rms_displacement(chain->gravity);
  if (rms > collapse_density ||
      (rms > nonlinear_density && report->displacement_rms > most_displacement)) {
    append(
        report_new_note(report), NOTE_BYTES,
        "the cells are too small for --gravity to hold: the linear density has an rms of %.3g in "
        "them, and particles move %.3g cells, so many have crossed, which the model does not "
        "follow. Use larger cells, about 8 Mpc/h at z = 0, or a --beam and a larger noise; and "
        "check that the spectrum is the linear one at the data's epoch",
        rms, report->displacement_rms);
  }
}
