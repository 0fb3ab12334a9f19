// A user's corrections to the starts, sides and marks that a set was given.
#pragma once

#include "mdl/placement.h"

namespace mdlshape {

// Hands the corrections to their specimens, which have their starts but are not yet complete. The template is
// then learned again, so that the others gain from them, and all are registered anew.
void apply_corrections(const std::vector<Correction>& corrections, std::vector<FittedSpecimen>& all,
                       Atlas& atlas, const Work& work);

}  // namespace mdlshape
