#include "mdl/corrections.h"

#include "geometry/smoothing.h"
#include "mdl/landmarks.h"

namespace mdlshape {
namespace {

// As a share of the length. A turn that is made by eye, on a small picture, is no more exact than this.
constexpr double kLeastTurnSlack = 0.03;

void apply_to_specimen(const Correction& correction, FittedSpecimen& fitted, const Atlas& atlas) {
  if (correction.action == Correction::kLeaveOut) {
    fitted.left_out = true;
  } else if (correction.action == Correction::kFlip || correction.action == Correction::kUnflip) {
    fitted.specimen.flipped = correction.action == Correction::kFlip;
  } else {
    const size_t c = size_t(correction.curve);
    require(c < atlas.curves.size() && fitted.specimen.curves[c] && correction.mark >= 0 &&
                correction.mark < atlas.curves[c].mark_count() && std::abs(correction.position - 0.5) <= 0.5,
            "a correction names a curve, a mark or a position that is not there");
    const CurveAtlas& curve = atlas.curves[c];
    const double place =
        value_at(with_end(curve.places, curve.closed()), curve.mark_places()[correction.mark]);
    const bool exact = correction.action == Correction::kPlace;
    const double now = place_along(fitted.curve(c), fitted.match(c).path, correction.position);
    // A turn is made by eye, and need only end nearer to where it was sent than to where it was.
    const double slack =
        exact ? kDistinctMatch
              : std::clamp(std::abs(wrapped(now - place)) / 3, kLeastTurnSlack, kDistinctMatch);
    fitted.specimen.curves[c]->anchors.push_back({place, correction.position, slack, correction.mark, exact});
    // Fix the side that the user saw, since the position is on that side's curve.
    if (!fitted.specimen.flipped) fitted.specimen.flipped = fitted.registration().flipped;
  }
}

}  // namespace

void apply_corrections(const std::vector<Correction>& corrections, std::vector<FittedSpecimen>& all,
                       Atlas& atlas, const Work& work) {
  if (corrections.empty()) return;
  std::vector<bool> corrected(all.size());
  for (const Correction& correction : corrections) {
    require(size_t(correction.specimen) < all.size(), "a correction names a specimen that is not there");
    apply_to_specimen(correction, all[correction.specimen], atlas);
    corrected[correction.specimen] = true;
  }
  Specimens included;
  for (size_t i = 0; i < all.size(); ++i) {
    if (!all[i].left_out && (corrected[i] || !all[i].is_excluded(atlas)))
      included.push_back(&all[i].specimen);
  }
  if (included.size() >= 2) relearn_starts(included, atlas.rules, atlas.starts, work);
  work.for_blocks(Index(all.size()), kSpecimensPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) all[i].start = find_start(all[i].specimen, atlas.starts, atlas.rules);
  });
}

}  // namespace mdlshape
