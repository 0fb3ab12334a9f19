// How a long job is carried out: on how many threads, and who hears of its progress.
#pragma once

#include <functional>

#include "support/types.h"

namespace mdlshape {

class Work {
 public:
  // Called often, on the thread that started the job, with the fraction done. It cancels by throwing.
  using Listener = std::function<void(double)>;

  explicit Work(int threads = 1, Listener listener = {});

  void report(double fraction) const;

  // The same work, whose progress from 0 to 1 is reported as `from` to `to`. It must not outlive this one.
  Work part(double from, double to) const;

  // The same work, whose progress is always reported as `fraction`. Both must outlive it.
  Work held_at(const double& fraction) const;

  // Calls body(begin, end) for consecutive blocks that cover [0, count), and reports progress between them.
  // The blocks do not depend on the number of threads, so neither do results that are summed block by block.
  // Starting a thread takes some 50 microseconds: a block should take longer. Exceptions are passed on.
  void for_blocks(Index count, Index block, const std::function<void(Index, Index)>& body) const;

 private:
  int threads_;
  Listener listener_;
};

}  // namespace mdlshape
