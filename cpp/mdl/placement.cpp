#include "mdl/placement.h"

#include "geometry/smoothing.h"
#include "mdl/landmarks.h"

namespace mdlshape {

Placement::Placement(Index specimens, const Atlas& atlas) : flags(specimens) {
  Index marks = 0;
  for (const CurveAtlas& curve : atlas.curves) {
    mark_places_.push_back(curve.mark_places());
    marks += curve.mark_count();
  }
  positions.setConstant(specimens, marks, NAN);
}

void Placement::record(const SpecimenSet& set, Index i, FittedSpecimen& fitted, const Atlas& atlas) {
  const std::vector<Index> parts = curve_parts(set);
  bool reversed = false;
  Index first_mark = 0, first_knot = 0;
  for (size_t c = 0; c < atlas.curves.size(); ++c) {
    const CurveAtlas& own = atlas.curves[c];
    if (set.has(i, parts[c])) {
      const SmoothCurve& curve = fitted.curve(c);
      const Vector path = with_end(fitted.knots.segment(first_knot, own.places.size()), own.closed());
      for (Index mark = 0; mark < own.mark_count(); ++mark)
        positions(i, first_mark + mark) = curve.to_outline(value_at(path, mark_places_[c][mark]));
      reversed |= curve.backwards() != own.reversed;
    }
    first_mark += own.mark_count();
    first_knot += own.places.size();
  }
  const RegisteredStart& start = fitted.start;
  flags[i] = 0;
  if (reversed) flags[i] |= kIsReversed;
  if (fitted.registration().flipped) flags[i] |= kIsFlipped;
  if (start.mirrored) flags[i] |= kIsMirrored;
  if (start.ambiguous) flags[i] |= kIsAmbiguous;
  if (start.outlier) flags[i] |= kIsOutlier;
  if (fitted.disordered) flags[i] |= kIsDisordered;
  if (fitted.left_out) flags[i] |= kIsLeftOut;
}

std::vector<Index> curve_parts(const SpecimenSet& set) {
  std::vector<Index> parts;
  for (Index part = 0; part < set.part_count(); ++part) {
    if (set.parts()[part] != Ends::kPoints) parts.push_back(part);
  }
  return parts;
}

void check_annotations(const SpecimenSet& set, const Annotations& annotations, Index columns) {
  const auto has_every_row = [&](const RowMatrix& rows) { return rows.rows() == set.size(); };
  require(annotations.landmarks.size() == curve_parts(set).size() &&
              std::all_of(annotations.landmarks.begin(), annotations.landmarks.end(), has_every_row) &&
              (annotations.flipped.size() == 0 || annotations.flipped.size() == set.size()),
          "there must be a row of landmarks for each curve of each specimen, and a side for all or none");
  const std::vector<OutlineProfile>& profiles = annotations.profiles;
  const std::vector<Index> parts = curve_parts(set);
  require(profiles.empty() || profiles.size() == parts.size() * size_t(set.size()), "a profile is missing");
  for (size_t k = 0; k < profiles.size(); ++k) {
    if (!set.has(Index(k / parts.size()), parts[k % parts.size()])) continue;
    if (columns == 0) columns = profiles[k].cols();
    require(profiles[k].rows() == kProfileSteps + 1 && profiles[k].cols() == columns && columns > 0 &&
                columns % kProfileBands == 0 && profiles[k].allFinite(),
            "the images' profiles are not all of one kind");
  }
}

Specimen make_specimen(const SpecimenSet& set, const Annotations& annotations, Index i, const Atlas& atlas) {
  Specimen specimen{{}, {}, {}};
  if (annotations.flipped.size() > 0 && !std::isnan(annotations.flipped[i]))
    specimen.flipped = annotations.flipped[i] != 0;
  std::vector<Complex> points;
  for (Index part = 0; part < set.part_count(); ++part) {
    if (set.parts()[part] == Ends::kPoints) {
      const PointsView loose = set.vertices(i, part);
      for (Index k = 0; k < loose.rows(); ++k) points.emplace_back(loose(k, 0), loose(k, 1));
      continue;
    }
    const size_t c = specimen.curves.size();
    specimen.curves.emplace_back();
    if (!set.has(i, part)) continue;
    const CurveAtlas& own = atlas.curves[c];
    const Polyline outline = set.curve(i, part);
    const bool backwards = atlas.rules.given && own.closed() && (outline.signed_area() < 0) != own.clockwise;
    specimen.curves[c].emplace(atlas.rules.given ? SmoothCurve(outline, 0, backwards, own.samples)
                                                 : SmoothCurve(outline, own.samples),
                               annotations.landmarks[c].row(i));
    if (!annotations.profiles.empty())
      specimen.curves[c]->set_profile(annotations.profiles[size_t(i) * atlas.curves.size() + c],
                                      outline.canonical_origin());
  }
  specimen.points = Eigen::ArrayXcd::Map(points.data(), Index(points.size()));
  return specimen;
}

Placement place_marks(const SpecimenSet& set, const Annotations& annotations, const Atlas& atlas,
                      const Work& work) {
  check_annotations(set, annotations);
  for (const Template* reference : {&atlas.starts.reference, &atlas.starts.unmirrored}) {
    for (const CurveTemplate& curve : reference->curves) {
      if (curve.profile.cols() > 0) check_annotations(set, annotations, curve.profile.cols());
    }
  }
  const std::vector<Index> parts = curve_parts(set);
  require(
      parts.size() == atlas.curves.size() && (set.size() == 0 || set.loose_points(0) == atlas.loose_points()),
      "the specimens do not have the model's parts");
  for (size_t c = 0; c < parts.size(); ++c) {
    require(set.parts()[parts[c]] == atlas.curves[c].ends &&
                annotations.landmarks[c].cols() == atlas.curves[c].landmark_knots.size(),
            "the curves or their landmarks are not of the model's kind");
  }
  Placement placement(set.size(), atlas);
  work.for_blocks(set.size(), 4 * kSpecimensPerBlock, [&](Index begin, Index end) {
    Fitter fitter(atlas);
    for (Index i = begin; i < end; ++i) {
      FittedSpecimen fitted{make_specimen(set, annotations, i, atlas)};
      fitted.start = find_start(fitted.specimen, atlas.starts, atlas.rules);
      fitted.complete(atlas);
      fitter.fit(fitted);
      placement.record(set, i, fitted, atlas);
    }
  });
  return placement;
}

}  // namespace mdlshape
