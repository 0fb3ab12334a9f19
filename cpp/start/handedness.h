// Whether a kind of shape can be told from its mirror image, and which specimens are the mirror images.
//
// A specimen's asymmetry is how much better it fits a template of one hand as it is than flipped. Shapes of
// a symmetric kind scatter about zero, and handed ones lie in a cluster on one side of it or on both.
#pragma once

#include "start/registration.h"

namespace mdlshape {

inline constexpr double kLeastMixedShare = 0.25;

struct Handedness {
  bool handed = false;
  double flipped_share = 0.5;
  double sharpness = 0;  // the log odds of being of the template's hand, over the asymmetry

  // Whether so many are mirror images that they are part of what is modelled.
  bool mixed() const { return handed && flipped_share > kLeastMixedShare; }

  // Each ranking is of both sides.
  bool is_mirror_image(const Registrations& ranked) const;
};

Handedness find_handedness(const std::vector<Registrations>& rankings);

}  // namespace mdlshape
