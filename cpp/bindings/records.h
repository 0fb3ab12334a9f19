// The core's learned models as trees of dicts, whose leaves are arrays and plain values, and back. The names
// are those in saved files.
#pragma once

#include "bindings/bindings.h"
#include "mdl/atlas.h"
#include "published/optimise.h"

namespace mdlshape {

inline constexpr std::array<const char*, 4> kEndsNames{"closed", "fixed", "free", "points"};

inline Ends ends_called(const std::string& name) {
  const auto found = std::find(kEndsNames.begin(), kEndsNames.end(), name);
  require(found != kEndsNames.end(), "there are no ends called " + name);
  return Ends(found - kEndsNames.begin());
}

// Each calls visit(name, field) for every field of a record.
#define MDLSHAPE_RECORD(Type, ...)            \
  template <class Visit>                      \
  void visit_fields(Type& r, Visit&& visit) { \
    __VA_ARGS__;                              \
  }
#define FIELD(name) visit(#name, r.name)

MDLSHAPE_RECORD(AnglePrior, FIELD(centre), FIELD(spread), FIELD(stray_share))
MDLSHAPE_RECORD(CurveTemplate, FIELD(ends), FIELD(contexts), FIELD(shape), FIELD(centre), FIELD(radius),
                FIELD(landmarks), FIELD(landmark_spread), FIELD(twist), FIELD(sharpness), FIELD(profile))
MDLSHAPE_RECORD(Template, FIELD(curves), FIELD(points))
MDLSHAPE_RECORD(TracingConvention, FIELD(start), FIELD(backwards_share))
MDLSHAPE_RECORD(SideConventions, FIELD(share), FIELD(turn), FIELD(curves))
MDLSHAPE_RECORD(Conventions, visit("plain", r[0]), visit("flipped", r[1]))
MDLSHAPE_RECORD(Handedness, FIELD(handed), FIELD(flipped_share), FIELD(sharpness))
MDLSHAPE_RECORD(StartModel, FIELD(reference), FIELD(conventions), FIELD(typical_misfit),
                FIELD(outlier_misfit), FIELD(handedness), FIELD(unmirrored), FIELD(pose_assumed))
MDLSHAPE_RECORD(ShapeTerm, FIELD(cut), FIELD(count), FIELD(mean), FIELD(centre), FIELD(low_rank),
                FIELD(mean_gradient))
MDLSHAPE_RECORD(CurvatureTerm, FIELD(mean), FIELD(slopes))
MDLSHAPE_RECORD(ImageTerm, FIELD(mean), FIELD(slopes))
MDLSHAPE_RECORD(ElasticTerm, FIELD(mean), FIELD(slope))
MDLSHAPE_RECORD(CurveStatistics, FIELD(curvature), FIELD(elastic), FIELD(node_gradient), FIELD(image))
MDLSHAPE_RECORD(Statistics, FIELD(shape), FIELD(curves))
MDLSHAPE_RECORD(CurveAtlas, FIELD(ends), FIELD(steps), FIELD(arcs), FIELD(samples), FIELD(stride),
                FIELD(clockwise), FIELD(reversed), FIELD(places), FIELD(landmark_knots))
MDLSHAPE_RECORD(MatchRules, FIELD(reflect), FIELD(given))
MDLSHAPE_RECORD(Weights, FIELD(curvature), FIELD(elastic), FIELD(spacing), FIELD(image))
MDLSHAPE_RECORD(Atlas, FIELD(rules), FIELD(weights), FIELD(slides_by_mdl), FIELD(curves), FIELD(starts),
                FIELD(statistics), FIELD(highest_cost), FIELD(fit_tolerance))
MDLSHAPE_RECORD(PublishedAtlas, FIELD(statistics), FIELD(starts), FIELD(highest_cost))

#undef FIELD
#undef MDLSHAPE_RECORD

template <class Field>
inline constexpr bool kIsLeaf =
    std::is_arithmetic_v<Field> || std::is_base_of_v<Eigen::EigenBase<Field>, Field>;

template <class Field>
inline constexpr bool kIsList = false;
template <class Item>
inline constexpr bool kIsList<std::vector<Item>> = true;

template <class Field>
py::object to_tree(Field& field) {
  if constexpr (kIsLeaf<Field>) {
    return py::cast(field, py::return_value_policy::copy);
  } else if constexpr (std::is_same_v<Field, Ends>) {
    return py::str(kEndsNames[size_t(field)]);
  } else if constexpr (std::is_same_v<Field, Complex>) {
    return py::cast(std::array{field.real(), field.imag()});
  } else if constexpr (kIsList<Field>) {
    py::list items;
    for (auto& item : field) items.append(to_tree(item));
    return std::move(items);
  } else {
    py::dict fields;
    visit_fields(field, [&](const char* name, auto& member) { fields[name] = to_tree(member); });
    return std::move(fields);
  }
}

template <class Field>
void from_tree(const py::object& tree, Field& field) {
  if constexpr (kIsLeaf<Field>) {
    field = tree.cast<Field>();
  } else if constexpr (std::is_same_v<Field, Ends>) {
    field = ends_called(tree.cast<std::string>());
  } else if constexpr (std::is_same_v<Field, Complex>) {
    const auto parts = tree.cast<std::array<double, 2>>();
    field = {parts[0], parts[1]};
  } else if constexpr (kIsList<Field>) {
    for (const py::object& item : tree.cast<std::vector<py::object>>()) from_tree(item, field.emplace_back());
  } else {
    visit_fields(field, [&](const char* name, auto& member) { from_tree(tree[name], member); });
  }
}

template <class Record>
Record record_from(const py::object& tree) {
  Record record{};
  try {
    from_tree(tree, record);
  } catch (const py::cast_error&) {
    throw std::invalid_argument("a part of the model is damaged");
  }
  return record;
}

inline const char* reason_for(Stop stop) {
  return std::array{"made all its passes", "converged: further steps gain next to nothing",
                    "converged: no step lowers the cost"}[size_t(stop)];
}

template <class Job>
auto without_gil(Job job) {
  py::gil_scoped_release released;
  return job();
}

}  // namespace mdlshape
