/* A launch's profile as docs/record.md describes it. */
#ifndef SIM_PROFILE_FIELDS_H
#define SIM_PROFILE_FIELDS_H

#include "sim/profile/model.h"

json_t *launch_fields(const Model *model);

#endif
