#include "model/points/sky.h"

#include "base/error.h"

#include <math.h>

static const double degree = M_PI / 180;
static const double hubble_distance = 2997.92458; /* c / H0, in Mpc/h */

void sky_direction(double ra, double dec, double *direction) {
  direction[0] = sin(dec * degree);
  direction[1] = cos(dec * degree) * sin(ra * degree);
  direction[2] = cos(dec * degree) * cos(ra * degree);
}

struct tangent_plane tangent_plane_at(const double *centre) {
  return (struct tangent_plane){centre[0], sin(centre[1] * degree), cos(centre[1] * degree)};
}

void project_on_plane(const struct tangent_plane *plane, double ra, double dec, double *position) {
  double u[3];
  sky_direction(ra - plane->ra, dec, u);
  const double outward = plane->sin_dec * u[0] + plane->cos_dec * u[2];
  position[0] = outward > 0 ? (plane->cos_dec * u[0] - plane->sin_dec * u[2]) / outward : INFINITY;
  position[1] = outward > 0 ? u[1] / outward : INFINITY;
}

/* In the centre's frame (e, n, c) of east, north and outward, the sky's east at u lies along
 * pole x u. The plane's axes are carried to u along the great circle, which takes
 * (u.e) (c + u) / (1 + u.c) from e, and likewise from n. At a pole itself nothing turns. */
struct turn turn_of_east(const struct tangent_plane *plane, const double *position) {
  const double c = 1 / sqrt(1 + position[0] * position[0] + position[1] * position[1]);
  const double n = position[0] * c;
  const double e = position[1] * c;
  const double carried = plane->cos_dec * e / (1 + c);
  const double along = plane->cos_dec * c - plane->sin_dec * n + carried * e;
  const double across = plane->sin_dec * e + carried * n;
  const double length = sqrt(along * along + across * across);
  return length > 0 ? (struct turn){along / length, across / length} : (struct turn){1, 0};
}

/* With u = (1 + z)^-1/2 it is 2 c/H0 times the integral of (omega_m + omega_lambda u^6)^-1/2 up to
 * 1, which is smooth enough for Gauss-Legendre quadrature of 8 nodes. */
double comoving_distance(double redshift, double omega_m) {
  static const double nodes[] = {0.1834346424956498, 0.5255324099163290, 0.7966664774136267,
                                 0.9602898564975363};
  static const double weights[] = {0.3626837833783620, 0.3137066458778873, 0.2223810344533745,
                                   0.1012285362903763};
  const double half_width = (1 - 1 / sqrt(1 + redshift)) / 2;
  double sum = 0;
  for (int i = 0; i < 2 * COUNT_OF(nodes); i++) {
    const double u = 1 - half_width * (1 + (i % 2 ? nodes[i / 2] : -nodes[i / 2]));
    const double cube = u * u * u;
    sum += weights[i / 2] / sqrt(omega_m + (1 - omega_m) * cube * cube);
  }
  return 2 * hubble_distance * half_width * sum;
}
