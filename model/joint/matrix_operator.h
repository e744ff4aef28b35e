/* The operator that applies a matrix of multipliers, with a component of its output for each row.
 */
#ifndef MODEL_JOINT_MATRIX_OPERATOR_H
#define MODEL_JOINT_MATRIX_OPERATOR_H

#include "engine/mode_matrix.h"
#include "model/operator.h"

/* A chain's first stage. The matrix is planned afterwards, since a model may add a row. */
struct op *matrix_operator_on_modes(struct workspace *workspace, const struct mode_matrix *matrix,
                                    int rows, int columns);

/* For a matrix of one column. It overwrites the modes `through`. */
struct op *matrix_operator_on_cells(struct workspace *workspace, const struct mode_matrix *matrix,
                                    struct vector *through);

void matrix_to_cells(const struct mode_matrix *matrix, const struct vector *modes,
                     struct vector *const *cells);

/* total += the adjoint of that. */
void matrix_add_adjoint(const struct mode_matrix *matrix, struct vector *const *cells,
                        const struct vector *total);

#endif
