// Thodberg's hierarchy of nodes, which turns a few parameters into the positions of all marks on an outline.
//
// With P = size(), marks run from 0 to P. Nodes go by his numbers: P is the end, which on a closed outline is
// the start too, and P + 1 is the start of an open one. An inner node's parameter is its fraction of the arc
// between its two parents. An end node's is the position of the start (closed) or the arc skipped (free).
//
// Knots are the positions of the nodes and the ends, in order along the outline; a closed outline's end is
// left out, being its start plus 1. The other marks are spread evenly between the knots.
#pragma once

#include <vector>

#include "geometry/ends.h"
#include "support/types.h"

namespace mdlshape {

class Hierarchy {
 public:
  // `size` is a power of two. The nodes, in any order, must hold each one's parents and the end nodes.
  Hierarchy(Ends ends, Index size, std::vector<Index> nodes);

  // The nodes that cut an outline into `arcs` parts, a power of two, in the published order.
  static std::vector<Index> even_nodes(Ends ends, Index size, Index arcs);

  Ends ends() const { return ends_; }
  bool closed() const { return ends_ == Ends::kClosed; }
  Index size() const { return size_; }
  Index mark_count() const { return points_along(size_, closed()); }
  const std::vector<Index>& nodes() const { return nodes_; }
  Index node_count() const { return Index(nodes_.size()); }
  Index arc_count() const { return Index(knot_marks_.size()) - 1; }
  Index knot_count() const { return points_along(arc_count(), closed()); }

  // For k from 0 to arc_count(): the mark at the k-th boundary of the arcs, its knot, and its position.
  Index mark_at(Index k) const { return knot_marks_[k]; }
  Index knot_at(Index k) const { return k < knot_count() ? k : 0; }
  double position_at(const VectorView& knots, Index k) const {
    return k < knot_count() ? knots[k] : knots[0] + 1;
  }

  // The parameters that spread the marks evenly, with these arcs skipped at free ends.
  Vector even_parameters(double skip_start, double skip_end) const;

  // Whether the parameter of this node, an index into nodes(), keeps the marks in order and on the outline.
  bool allows(VectorView parameters, Index node) const;
  bool allows_all(const RowMatrix& parameters) const;  // (outlines, nodes)

  // Moves parameters that are not allowed to nearby ones that are.
  void repair(VectorRef parameters) const;

  void to_knots(VectorView parameters, VectorRef knots) const;
  void to_parameters(VectorView knots, VectorRef parameters) const;

  // Of the knots of a set, (knots, outlines).
  Vector mean_parameters(const Eigen::Ref<const Matrix>& knots) const;

  // The positions of marks 0 to P, not reduced modulo 1.
  void spread(VectorView knots, VectorRef positions) const;

  // The same for a set: (outlines, nodes) to (outlines, P + 1), and back.
  RowMatrix positions_from(const RowMatrix& parameters) const;
  RowMatrix parameters_from(const RowMatrix& positions) const;

  // The transpose of spread's derivative: turns a gradient by the P + 1 positions into one by the knots.
  void gather(FloatsView by_positions, VectorRef by_knots) const;

  // Calls visit(node, knot, derivative of that node's parameter by that knot) for all that are not zero.
  template <class Visit>
  void for_each_slope(const VectorView& knots, Visit visit) const {
    if (start_node_ >= 0) visit(start_node_, Index(0), 1.0);
    if (end_node_ >= 0) visit(end_node_, arc_count(), -1.0);
    for (const Split& split : splits_) {
      const double scale = 1 / (position_at(knots, split.high) - knots[split.low]);
      const double fraction = (knots[split.own] - knots[split.low]) * scale;
      visit(split.node, split.own, scale);
      visit(split.node, split.low, (fraction - 1) * scale);
      visit(split.node, knot_at(split.high), -fraction * scale);
    }
  }

 private:
  struct Split {
    Index node, low, own, high;  // an index into nodes_, and three into knot_marks_
  };

  Ends ends_;
  Index size_;
  std::vector<Index> nodes_, knot_marks_;
  std::vector<Split> splits_;  // parents first
  Index start_node_ = -1, end_node_ = -1;
};

}  // namespace mdlshape
