/* Which numbers of which data sets `--fit` names. */
#ifndef SETUP_FITTED_NUMBERS_H
#define SETUP_FITTED_NUMBERS_H

#include "model/fitted.h"
#include "setup/request.h"

/* With their given values, and a sigma that is left to the data. It refuses a name that no set has.
 */
rec_status list_fitted_numbers(const struct request *request, enum purpose purpose,
                               struct fitted_list *list);

/* Whether the data show only bias^2 P. */
bool bias_is_amplitude(const struct model *model);

#endif
