/* From positions on the sky, in degrees, to the grid's coordinates. */
#ifndef MODEL_POINTS_SKY_H
#define MODEL_POINTS_SKY_H

/* The equatorial unit vector, in the order of the grid's axes: z, y, x. */
void sky_direction(double ra, double dec, double *direction);

/* Of the gnomonic projection about a centre. Its coordinates are north and east, in radians. */
struct tangent_plane {
  double ra, sin_dec, cos_dec;
};

struct tangent_plane tangent_plane_at(const double *centre);

/* Infinite in the far hemisphere. */
void project_on_plane(const struct tangent_plane *plane, double ra, double dec, double *position);

/* The angle from the plane's east to the sky's own at a position, towards north. */
struct turn {
  double cos, sin;
};

struct turn turn_of_east(const struct tangent_plane *plane, const double *position);

/* In Mpc/h, for a flat universe of matter and a cosmological constant. */
double comoving_distance(double redshift, double omega_m);

#endif
