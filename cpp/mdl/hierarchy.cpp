#include "mdl/hierarchy.h"

#include <algorithm>
#include <string>

namespace mdlshape {
namespace {

Index distance_to_parents(Index mark) { return mark & -mark; }

Index last_node(Ends ends, Index size) { return size + (ends == Ends::kFree) - (ends == Ends::kFixed); }

void check_nodes(Ends ends, Index size, std::vector<Index> nodes) {
  using std::to_string;
  require(size >= 4 && (size & (size - 1)) == 0,
          "n_marks must be a power of two of at least 4, such as 32, 64 or 128, not " + to_string(size));
  require(!nodes.empty(), "the list of nodes is empty");
  std::sort(nodes.begin(), nodes.end());
  const auto refuse = [](Index node, const std::string& reason) {
    throw std::invalid_argument("node " + to_string(node) + " " + reason);
  };
  const auto is_listed = [&](Index node) { return std::binary_search(nodes.begin(), nodes.end(), node); };
  const Index last = last_node(ends, size);
  for (Index node : {nodes.front(), nodes.back()}) {
    if (node < 1 || node > last)
      refuse(node, "does not exist: with these ends, nodes run from 1 to " + to_string(last));
  }
  if (const auto twice = std::adjacent_find(nodes.begin(), nodes.end()); twice != nodes.end()) {
    refuse(*twice, "is listed twice");
  }
  for (Index node = size; node <= last; ++node) {
    if (!is_listed(node)) refuse(node, "must be listed, since it places an end of the outline");
  }
  for (Index node : nodes) {
    for (Index parent : {node - distance_to_parents(node), node + distance_to_parents(node)}) {
      if (node < size && parent % size != 0 && !is_listed(parent)) {
        refuse(node, "needs its parent, node " + to_string(parent));
      }
    }
  }
}

}  // namespace

Hierarchy::Hierarchy(Ends ends, Index size, std::vector<Index> nodes)
    : ends_(ends), size_(size), nodes_(std::move(nodes)), knot_marks_{0, size} {
  check_nodes(ends, size, nodes_);
  std::copy_if(nodes_.begin(), nodes_.end(), std::back_inserter(knot_marks_),
               [&](Index n) { return n < size; });
  std::sort(knot_marks_.begin(), knot_marks_.end());
  const auto rank = [&](Index mark) -> Index {
    return std::lower_bound(knot_marks_.begin(), knot_marks_.end(), mark) - knot_marks_.begin();
  };
  for (Index node = 0; node < node_count(); ++node) {
    const Index mark = nodes_[node], reach = distance_to_parents(mark);
    if (mark < size) {
      splits_.push_back({node, rank(mark - reach), rank(mark), rank(mark + reach)});
    } else {
      (mark == size && !closed() ? end_node_ : start_node_) = node;
    }
  }
  std::stable_sort(splits_.begin(), splits_.end(), [&](const Split& a, const Split& b) {
    return distance_to_parents(nodes_[a.node]) > distance_to_parents(nodes_[b.node]);
  });
}

std::vector<Index> Hierarchy::even_nodes(Ends ends, Index size, Index arcs) {
  std::vector<Index> nodes{size / 2};
  for (Index node = size; node <= last_node(ends, size); ++node) nodes.push_back(node);
  for (Index reach = size / 4; reach >= 1 && reach * arcs >= size; reach /= 2) {
    for (Index node = reach; node < size; node += 2 * reach) nodes.push_back(node);
  }
  return nodes;
}

Vector Hierarchy::even_parameters(double skip_start, double skip_end) const {
  Vector parameters = Vector::Constant(node_count(), 0.5);
  if (start_node_ >= 0) parameters[start_node_] = closed() ? 0 : skip_start;
  if (end_node_ >= 0) parameters[end_node_] = skip_end;
  return parameters;
}

bool Hierarchy::allows(VectorView parameters, Index node) const {
  if (nodes_[node] < size_) return parameters[node] > 0 && parameters[node] < 1;
  return closed() || (parameters[node] >= 0 && parameters[start_node_] + parameters[end_node_] < 1);
}

bool Hierarchy::allows_all(const RowMatrix& parameters) const {
  bool allowed = parameters.cols() == node_count() && (parameters.array().abs() < 1e3).all();
  for (Index i = 0; allowed && i < parameters.rows(); ++i) {
    for (Index node = 0; node < node_count(); ++node) allowed &= allows(parameters.row(i).transpose(), node);
  }
  return allowed;
}

void Hierarchy::repair(VectorRef parameters) const {
  constexpr double kMargin = 0.02;  // so that a repaired node is not on its parent
  for (const Split& split : splits_) {
    double& fraction = parameters[split.node];
    if (!allows(parameters, split.node)) fraction = std::clamp(fraction, kMargin, 1 - kMargin);
  }
  if (ends_ != Ends::kFree) return;
  for (Index node : {start_node_, end_node_}) parameters[node] = std::max(parameters[node], 0.0);
  if (const double skipped = parameters[start_node_] + parameters[end_node_]; skipped >= 1) {
    for (Index node : {start_node_, end_node_}) parameters[node] *= (1 - kMargin) / skipped;
  }
}

void Hierarchy::to_knots(VectorView parameters, VectorRef knots) const {
  knots[0] = start_node_ < 0 ? 0 : parameters[start_node_];
  if (!closed()) knots[arc_count()] = end_node_ < 0 ? 1 : 1 - parameters[end_node_];
  const VectorView known = knots;
  for (const Split& split : splits_) {
    const double low = knots[split.low];
    knots[split.own] = low + parameters[split.node] * (position_at(known, split.high) - low);
  }
}

void Hierarchy::to_parameters(VectorView knots, VectorRef parameters) const {
  if (start_node_ >= 0) parameters[start_node_] = knots[0];
  if (end_node_ >= 0) parameters[end_node_] = 1 - knots[arc_count()];
  for (const Split& split : splits_) {
    const double low = knots[split.low];
    parameters[split.node] = (knots[split.own] - low) / (position_at(knots, split.high) - low);
  }
}

Vector Hierarchy::mean_parameters(const Eigen::Ref<const Matrix>& knots) const {
  Vector sum = Vector::Zero(node_count()), parameters(node_count());
  for (Index i = 0; i < knots.cols(); ++i) {
    to_parameters(knots.col(i), parameters);
    sum += parameters;
  }
  return sum / double(knots.cols());
}

void Hierarchy::spread(VectorView knots, VectorRef positions) const {
  for (Index k = 0; k < arc_count(); ++k) {
    const Index first = mark_at(k), count = mark_at(k + 1) - first;
    const double step = (position_at(knots, k + 1) - knots[k]) / double(count);
    const double start = knots[k];
    double* own = positions.data() + first;
    for (int i = 0; i < int(count); ++i) own[i] = start + i * step;
  }
  positions[size_] = position_at(knots, arc_count());
}

RowMatrix Hierarchy::positions_from(const RowMatrix& parameters) const {
  require(parameters.cols() == node_count(), "there must be one parameter for each node");
  RowMatrix positions(parameters.rows(), size_ + 1);
  Vector knots(knot_count());
  for (Index i = 0; i < parameters.rows(); ++i) {
    to_knots(parameters.row(i).transpose(), knots);
    spread(knots, positions.row(i).transpose());
  }
  return positions;
}

RowMatrix Hierarchy::parameters_from(const RowMatrix& positions) const {
  require(positions.cols() == size_ + 1, "there must be one position for each mark");
  RowMatrix parameters(positions.rows(), node_count());
  Vector knots(knot_count());
  for (Index i = 0; i < positions.rows(); ++i) {
    for (Index k = 0; k < knot_count(); ++k) knots[k] = positions(i, mark_at(k));
    to_parameters(knots, parameters.row(i).transpose());
  }
  return parameters;
}

void Hierarchy::gather(FloatsView by_positions, VectorRef by_knots) const {
  const float* values = by_positions.data();
  float carried = 0;
  for (Index k = 0; k < arc_count(); ++k) {
    const Index first = mark_at(k), last = mark_at(k + 1);
    // The sum of the running sums weights each position by its distance from the end of the arc.
    float sum = 0, moment = 0;
    for (Index i = first; i < last; ++i) moment += sum += values[i];
    moment /= float(last - first);
    by_knots[k] = carried + moment;
    carried = sum - moment;
  }
  carried += values[size_];
  by_knots[knot_at(arc_count())] = closed() ? by_knots[0] + carried : carried;
}

}  // namespace mdlshape
