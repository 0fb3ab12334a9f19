// The connected pieces of a mask, kept as stretches of rows so that the work goes with their boundaries.
#pragma once

#include <cstring>
#include <vector>

#include "photo/raster.h"

namespace mdlshape::photo {

// As std::find, which does not look at many bytes at once.
inline const std::uint8_t* find_value(const std::uint8_t* begin, const std::uint8_t* end,
                                      std::uint8_t value) {
  const void* found = std::memchr(begin, value, size_t(end - begin));
  return found ? static_cast<const std::uint8_t*>(found) : end;
}

class Pieces {
 public:
  // Pieces are numbered from 0, in the order of their first pixels.
  Pieces(const Mask& mask, bool across_corners);

  int count() const { return int(areas.size()); }

  // The mask of the pieces for which is_wanted(number) is true.
  template <class IsWanted>
  Mask where(IsWanted is_wanted) const {
    Mask mask = Mask::Zero(height_, width_);
    for (const Stretch& own : stretches_)
      if (is_wanted(own.piece)) std::fill_n(&mask(own.y, own.begin), own.end - own.begin, std::uint8_t(1));
    return mask;
  }

  // Calls visit(number, index in the mask) for each pixel of each piece.
  template <class Visit>
  void for_each_pixel(Visit visit) const {
    for (const Stretch& own : stretches_)
      for (Index x = own.begin; x < own.end; ++x) visit(own.piece, own.y * width_ + x);
  }

  std::vector<Index> areas;
  std::vector<bool> at_border;

 private:
  struct Stretch {
    int y, begin, end, piece;
  };
  Index width_, height_;
  std::vector<Stretch> stretches_;
};

}  // namespace mdlshape::photo
