/* Which method solves a request. */
#ifndef SETUP_METHOD_CHOICE_H
#define SETUP_METHOD_CHOICE_H

#include "setup/request.h"
#include "solver/method.h"

const struct method *choose_method(const struct request *request, const struct options *options,
                                   const struct model *model, enum method_choice choice);

#endif
