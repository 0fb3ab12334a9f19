// Puts corresponding marks on three triangles, the last of them traced backwards.
#include <iostream>

#include "mdl/correspond.h"

int main() {
  using namespace mdlshape;
  Points points(9, 2);
  points << 0, 0, 4, 0, 0, 2, 0, 0, 4.2, 0, 0, 2, 0, 2.1, 4, 0, 0, 0;
  const Offsets offsets = Offsets::LinSpaced(4, 0, 9);
  const CorrespondOptions options{{/*reflect=*/false, /*given=*/false},
                                  /*steps=*/{8},
                                  /*sigma_cut=*/0.003,
                                  /*curvature=*/100,
                                  /*elastic=*/70,
                                  /*passes=*/40};
  const Annotations none{{RowMatrix(3, 0)}};
  const Correspondence found =
      correspond(SpecimenSet(points, offsets, {Ends::kClosed}), none, options, Work());
  std::cout << found.placement.positions << "\n";
  return found.placement.flags[2] == kIsReversed ? 0 : 1;
}
