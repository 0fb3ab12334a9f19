#include "find/patches.h"

#include "find/random.h"

namespace mdlshape::find {

Features describe_patch(const Pyramid& image, const Frame& frame, float contrast) {
  constexpr int kPool = 5, kSide = 3 * kPool + 1;
  constexpr float kFaintest = 11;  // in all, which is a step of about a fifth of the contrast
  float samples[kSide * kSide];
  Histogram cells[9];
  image.sample(frame, kSide, samples);
  pool_gradients<kPool>(samples, 3, 3, cells);
  const Eigen::Map<const Eigen::Array<float, kFeatures - 1, 1>> all(cells[0].data());
  Features features;
  features.head<kFeatures - 1>() = (all * (1 / (all.sum() + kFaintest * contrast + 1e-30f))).sqrt();
  features[kFeatures - 1] = 1;
  return features;
}

void Patches::check(Index mark_count) const {
  require(cell > 1e-4 && cell < 1, "a stage's cell size is out of range");
  require(marks.size() > 0 && marks.minCoeff() >= 0 && marks.maxCoeff() < mark_count &&
              headings.rows() == mark_count && headings.cols() == marks.size() && headings.allFinite(),
          "the patches do not suit the model");
}

Shape Patches::directions(const Shape& shape) const {
  const Eigen::VectorXcf centred = (shape.array() - shape.mean()).cast<std::complex<float>>();
  const Eigen::VectorXcf along = headings.adjoint() * centred;
  return (along.array() / (along.array().abs2() + 1e-30f).sqrt()).cast<Complex>();
}

Plane sum_moments(const Patches& patches, const std::vector<Example>& examples, int folds, int copies,
                  unsigned seed, const Work& work) {
  // In cells. A regression stays linear over a third of a histogram's five, and a match falls over half.
  constexpr double kDisplacement = 1.6, kNear = 2.5;
  constexpr double kShear = 0.06;  // about how far a part of a real shape departs from the mean one
  require(!examples.empty() && folds > 0 && copies > 0, "training needs traced objects");
  std::vector<Shape> steps;
  std::vector<Pose> extents;
  std::vector<float> contrasts;
  for (const Example& example : examples) {
    patches.check(example.shape.size());
    require(example.fold >= 0 && example.fold < folds && example.observed.size() == example.shape.size(),
            "a traced object does not suit the model");
    const Pose& extent = extents.emplace_back(Pose{example.shape.mean(), radius_of(example.shape)});
    steps.push_back(patches.directions(example.shape) * patches.cell * extent.step);
    contrasts.push_back(contrast_around(*example.image, extent));
  }
  // Coarse stages begin further from the right pose.
  const double turn = 0.12 * (1 + 5 * patches.cell);
  const Index count = patches.marks.size(), objects = Index(examples.size());
  Plane moments = Plane::Zero((count + 1) * folds * kMoments, kMoments);
  work.for_blocks(count + 1, 1, [&](Index patch, Index) {
    Random random(seed + unsigned(patches.cell * 1e6), patch);
    const bool is_ground = patch == count;
    const Index each = (copies * (is_ground ? 4 : 1) + objects - 1) / objects;
    Eigen::MatrixXf terms(kMoments, each * objects);
    for (int fold = 0; fold < folds; ++fold) {
      Index filled = 0;
      for (Index e = 0; e < objects; ++e) {
        const Example& example = examples[e];
        if (example.fold != fold || (!is_ground && !example.observed[patches.marks[patch]])) continue;
        for (Index copy = 0; copy < each; ++copy) {
          const Complex bent(random.normal(turn), is_ground ? random.uniform(kPi) : random.normal(turn));
          const Complex step = steps[e][patch % count] * std::exp(bent),
                        shear = step * random.normal_point(kShear);
          const Complex offset = random.normal_point(kDisplacement);
          Frame frame{is_ground ? extents[e].centre + extents[e].step * random.normal_point(1.2)
                                : example.shape[patches.marks[patch]],
                      step + shear, (step - shear) * Complex(0, 1)};
          frame.origin = frame.to_image(-offset);
          terms.col(filled++) << describe_patch(*example.image, frame, contrasts[e]), float(offset.real()),
              float(offset.imag()), is_ground ? 0 : float(std::exp(-squared(offset) / (2 * kNear * kNear)));
        }
      }
      Eigen::Map<Eigen::MatrixXf> sums(&moments((patch * folds + fold) * kMoments, 0), kMoments, kMoments);
      if (filled) sums.selfadjointView<Eigen::Lower>().rankUpdate(terms.leftCols(filled));
      sums.triangularView<Eigen::StrictlyUpper>() = sums.transpose();
    }
  });
  return moments;
}

}  // namespace mdlshape::find
