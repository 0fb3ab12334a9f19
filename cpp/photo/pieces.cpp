#include "photo/pieces.h"

namespace mdlshape::photo {

Pieces::Pieces(const Mask& mask, bool across_corners) : width_(mask.cols()), height_(mask.rows()) {
  // Stretches that touch are joined in trees, each of whose roots is its earliest stretch.
  std::vector<int> parents;
  const auto root = [&](int stretch) {
    while (parents[stretch] != stretch) stretch = parents[stretch] = parents[parents[stretch]];
    return stretch;
  };
  const int slack = across_corners ? 1 : 0;
  for (int y = 0, above = 0; y < height_; ++y) {
    const std::uint8_t *row = mask.data() + y * width_, *end = row + width_;
    const int first_of_row = int(stretches_.size());
    for (const std::uint8_t* begin = find_value(row, end, 1); begin != end;) {
      const std::uint8_t* stop = find_value(begin, end, 0);
      const Stretch stretch{y, int(begin - row), int(stop - row), 0};
      const int own = int(stretches_.size());
      stretches_.push_back(stretch);
      parents.push_back(own);
      while (above < first_of_row && stretches_[above].end + slack <= stretch.begin) ++above;
      for (int other = above; other < first_of_row && stretches_[other].begin < stretch.end + slack;
           ++other) {
        const int one = root(own), another = root(other);
        parents[std::max(one, another)] = std::min(one, another);
      }
      begin = find_value(stop, end, 1);
    }
    above = first_of_row;
  }
  for (int i = 0; i < int(stretches_.size()); ++i) {
    Stretch& own = stretches_[i];
    own.piece = root(i) == i ? count() : stretches_[root(i)].piece;
    if (own.piece == count()) areas.push_back(0), at_border.push_back(false);
    areas[own.piece] += own.end - own.begin;
    if (own.y == 0 || own.y == height_ - 1 || own.begin == 0 || own.end == width_)
      at_border[own.piece] = true;
  }
}

}  // namespace mdlshape::photo
