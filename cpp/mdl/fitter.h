// Optimises the marks of one specimen while the model is held still. Every specimen gets its marks so,
// whether or not the model was learned from it.
#pragma once

#include "mdl/atlas.h"

namespace mdlshape {

// A specimen, how it lies on the template, and where its knots are.
struct FittedSpecimen {
  Specimen specimen;
  RegisteredStart start = {};
  Vector knots = {};
  bool is_placed = false;     // its knots are a Fitter's, and not those of a joint search
  bool disordered = false;    // its landmarks lie in another order than the atlas's, and were let go
  bool left_out = false;      // by the user
  bool lacks_curves = false;  // the template's stand in for some

  const Registration& registration() const { return start.ranked[0]; }
  const CurveMatch& match(size_t c) const { return *registration().curves[c]; }
  const SmoothCurve& curve(size_t c) { return specimen.curves[c]->curve(match(c).orientation); }

  // Whether it is left out of the joint search.
  bool is_excluded(const Atlas& atlas) const {
    return left_out || start.outlier || (start.mirrored && !atlas.starts.handedness.mixed());
  }

  // Puts the template's curves, in the specimen's pose, in place of those that it lacks.
  void complete(const Atlas& atlas);

  // Once it is complete: its parts in one frame, with the template's loose points for those that it lacks.
  Configuration configuration(const Atlas& atlas);

  // The knots where its matches put the template's.
  Vector knots_on_paths(const Atlas& atlas, const Layout& layout) const;

  // Moves `knots` onto its landmarks and exact anchors, and returns which can still move. It sets
  // `disordered`.
  Vector pin(const Atlas& atlas, const Layout& layout, VectorRef knots);
};

// The knots at these places along a path, kept on the curve.
Vector knots_along(const Vector& path, const Vector& places, Ends ends);

class Fitter {
 public:
  // The atlas must outlive the fitter.
  explicit Fitter(const Atlas& atlas);

  // Sets the knots of a complete specimen, from its match to the template alone.
  void fit(FittedSpecimen& fitted);

 private:
  void minimise(FittedSpecimen& fitted, const Vector& movable);

  const Atlas& atlas_;
  const Work alone_;
  Cost cost_, rough_cost_;
};

}  // namespace mdlshape
