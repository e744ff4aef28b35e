#include "io/fits/description.h"

#include "io/fits/coordinates.h"

#include <math.h>
#include <string.h>

static const double degree = M_PI / 180;
static const double most_variation = 0.05;   /* of the cells' size, without a note */
static const double most_skew = 1;           /* in degrees, likewise */
static const double most_correlation = 0.01; /* between the axes of a beam that counts as upright */

static double size_variation(const struct coordinates *coordinates, const double *centre) {
  double most = 0;
  double cell[3];
  for (int axis = 0; axis < coordinates->ndim; axis++) {
    const double central = cell_size_at(coordinates, centre, axis);
    for (int i = 0; central > 0 && sample_cell(coordinates, i, cell); i++) {
      const double size = cell_size_at(coordinates, cell, axis);
      most = fmax(most, size > 0 ? fabs(size / central - 1) : 0);
    }
  }
  return most;
}

/* From a right angle, in degrees. */
static double skew(const struct coordinates *coordinates, const double *centre) {
  double most = 0;
  for (int i = 0; i < coordinates->ndim; i++) {
    for (int j = 0; j < i; j++) {
      struct place one;
      struct place other;
      if (step_at(coordinates, centre, i, &one) && step_at(coordinates, centre, j, &other)) {
        const double lengths = sqrt(place_dot(&one, &one) * place_dot(&other, &other));
        most = fmax(most, fabs(asin(place_dot(&one, &other) / lengths)) / degree);
      }
    }
  }
  return most;
}

static void describe_distortion(const struct coordinates *coordinates, char *text, size_t size) {
  double centre[3];
  centre_of(coordinates, centre);
  const double variation = size_variation(coordinates, centre);
  const double angle = skew(coordinates, centre);
  if (variation > most_variation) {
    append(text, size,
           "the cells' size varies by up to %.0f%% from that at the centre, which is used for all",
           100 * variation);
  }
  if (angle > most_skew) {
    append(text, size, "%sthe axes are skewed by %.3g degrees, but are taken as perpendicular",
           *text ? "; " : "", angle);
  }
}

/* One step along each of two axes, as its parts to the east and to the north. Without a sky, any
 * two perpendicular directions serve. */
static bool steps_on_sky(const struct coordinates *coordinates, const int axes[2],
                         double steps[2][2]) {
  double centre[3];
  centre_of(coordinates, centre);
  struct place at;
  if (!place_of(coordinates, centre, &at)) {
    return false;
  }
  struct place east = {0};
  struct place north = {0};
  if (coordinates->longitude >= 0) {
    const double longitude = atan2(at.sky[1], at.sky[0]);
    east = (struct place){.sky = {-sin(longitude), cos(longitude), 0}};
    north = (struct place){.sky = {-at.sky[2] * cos(longitude), -at.sky[2] * sin(longitude),
                                   hypot(at.sky[0], at.sky[1])}};
  } else {
    east.along[axes[0]] = north.along[axes[1]] = 1;
  }
  for (int i = 0; i < 2; i++) {
    struct place step;
    if (!step_at(coordinates, centre, axes[i], &step)) {
      return false;
    }
    const double to_box =
        cell_size_at(coordinates, centre, axes[i]) / sqrt(place_dot(&step, &step));
    steps[i][0] = to_box * place_dot(&step, &east);
    steps[i][1] = to_box * place_dot(&step, &north);
  }
  return true;
}

/* In radians; the angle runs from north through east. */
struct ellipse {
  double major, minor, angle;
};

/* Sets its extent along each axis, in cells, and returns the correlation between the two. */
static double project_ellipse(struct ellipse ellipse, double steps[2][2], double widths[2]) {
  const double principal[2][2] = {
      {ellipse.major * sin(ellipse.angle), ellipse.major * cos(ellipse.angle)},
      {ellipse.minor * cos(ellipse.angle), -ellipse.minor * sin(ellipse.angle)}};
  const double area = steps[0][0] * steps[1][1] - steps[0][1] * steps[1][0];
  double cells[2][2]; /* of each principal axis, along each of the grid's */
  for (int i = 0; i < 2; i++) {
    cells[i][0] = (principal[i][0] * steps[1][1] - principal[i][1] * steps[1][0]) / area;
    cells[i][1] = (principal[i][1] * steps[0][0] - principal[i][0] * steps[0][1]) / area;
  }
  widths[0] = hypot(cells[0][0], cells[1][0]);
  widths[1] = hypot(cells[0][1], cells[1][1]);
  return (cells[0][0] * cells[0][1] + cells[1][0] * cells[1][1]) / (widths[0] * widths[1]);
}

/* Returns the obstacle, or "". */
static const char *measure_beam(const struct coordinates *coordinates, struct ellipse ellipse,
                                struct stated_beam *beam) {
  int axes[3];
  int count = 0;
  for (int i = 0; i < coordinates->ndim; i++) {
    axes[count] = i;
    count += strcmp(coordinates->units[i].text, "rad") == 0;
  }
  double steps[2][2];
  if (count != 2 || !steps_on_sky(coordinates, axes, steps)) {
    return "its coordinates do not put two of the grid's axes on the sky";
  }
  const bool is_oriented = !isnan(ellipse.angle) && coordinates->longitude >= 0;
  const bool is_round = fabs(ellipse.minor / ellipse.major - 1) <= most_correlation;
  ellipse.angle = is_oriented ? ellipse.angle : 0;
  double widths[2];
  const double correlation = project_ellipse(ellipse, steps, widths);
  const char *obstacle = "";
  if (!is_oriented && !is_round) {
    obstacle = "it is an ellipse whose direction on the grid is not stated";
  } else if (!(fabs(correlation) <= most_correlation)) {
    obstacle = "it is an ellipse that is rotated against the grid's axes";
  }
  beam->ndim = coordinates->ndim;
  for (int i = 0; i < 2; i++) {
    beam->widths[beam->ndim - 1 - axes[i]] =
        *obstacle ? sqrt(ellipse.major * ellipse.minor) / hypot(steps[i][0], steps[i][1])
                  : widths[i];
  }
  return obstacle;
}

/* `coordinates` is NULL if there are none. */
static void describe_beam(fitsfile *file, const struct coordinates *coordinates,
                          struct stated_beam *beam) {
  const double major = header_number(file, "BMAJ", 0);
  const double minor = header_number(file, "BMIN", major);
  const double angle = header_number(file, "BPA", NAN);
  char *keywords = beam->keywords.text;
  const char *obstacle = "";
  if (major > 0 && minor > 0) {
    append(keywords, sizeof beam->keywords, "BMAJ %.6g deg", major);
    if (minor != major) {
      append(keywords, sizeof beam->keywords, ", BMIN %.6g deg", minor);
    }
    if (minor != major && !isnan(angle)) {
      append(keywords, sizeof beam->keywords, ", BPA %.4g", angle);
    }
    obstacle =
        coordinates
            ? measure_beam(coordinates,
                           (struct ellipse){major * degree, minor * degree, angle * degree}, beam)
            : "no world coordinates give the cells' size on the sky";
  } else if (strcmp(header_text(file, "CASAMBM").text, "T") == 0) {
    append(keywords, sizeof beam->keywords, "BMAJ in the table BEAMS");
    obstacle = "each channel has its own";
  }
  append(beam->obstacle.text, sizeof beam->obstacle, "%s", obstacle);
}

void fits_describe(const struct dataset *dataset, struct fits_description *description) {
  *description = (struct fits_description){0};
  struct coordinates coordinates;
  const bool has_coordinates = coordinates_open(&coordinates, dataset, &(struct phrase){""});
  if (has_coordinates) {
    describe_distortion(&coordinates, description->distortion, sizeof description->distortion);
  }
  describe_beam(file_of(dataset), has_coordinates ? &coordinates : NULL, &description->beam);
  coordinates_close(&coordinates);
}
