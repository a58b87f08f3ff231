/// The Python module. addon/worker/native.py states its interface.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstring>
#include <map>

#include "world/world.hpp"

namespace py = pybind11;
using namespace py::literals;

namespace supple {
namespace {

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// `Row` is three of T.
template <class Row, class T>
std::vector<Row> rows_of(const Array<T>& array) {
    if (array.ndim() != 2 || array.shape(1) != 3) throw py::type_error("Expected an array of shape (n, 3)");
    const auto values = array.template unchecked<2>();
    std::vector<Row> rows(array.shape(0));
    for (int i = 0; i < count_of(rows); ++i) rows[i] = {values(i, 0), values(i, 1), values(i, 2)};
    return rows;
}

Mesh mesh_of(const Array<double>& points, const Array<int>& triangles) {
    return {rows_of<Point>(points), rows_of<Triangle>(triangles)};
}

Mat3<double> axes_of(const Array<double>& array) {
    const std::vector<Point> rows = rows_of<Point>(array);
    return {rows.at(0), rows.at(1), rows.at(2)};
}

template <class T>
void read(const py::object& values, const char* name, T& target) {
    target = values[name].cast<T>();
}

ContactSettings contact_of(const py::object& values) {
    ContactSettings contact;
    read(values, "thickness", contact.thickness);
    read(values, "offset", contact.offset);
    read(values, "friction", contact.friction);
    return contact;
}

/// Cloth and flesh both have these.
template <class Settings>
Settings material_of(const py::object& values) {
    Settings settings;
    read(values, "model", settings.model);
    read(values, "youngs_modulus", settings.youngs_modulus);
    read(values, "poisson_ratio", settings.poisson_ratio);
    read(values, "density", settings.density);
    read(values, "shrink", settings.shrink);
    read(values, "stiffness_damping", settings.stiffness_damping);
    return settings;
}

ClothSettings cloth_of(const py::object& values) {
    auto cloth = material_of<ClothSettings>(values);
    read(values, "bend", cloth.bend);
    read(values, "bend_damping", cloth.bend_damping);
    read(values, "rest_from_geometry", cloth.rest_from_geometry);
    read(values, "pressure", cloth.pressure);
    read(values, "strain_limit", cloth.strain_limit);
    return cloth;
}

FleshSettings flesh_of(const py::object& values) {
    auto flesh = material_of<FleshSettings>(values);
    read(values, "element_size", flesh.element_size);
    return flesh;
}

/// Narrowest first. Only the baseline module can be loaded to ask.
std::vector<std::string> supported_instruction_sets() {
    std::vector<std::string> names{"baseline"};
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
        names.emplace_back("avx2");
#endif
    return names;
}

void bind_reports(py::module_& module) {
    static constexpr std::array kKinds{"STARTS_TANGLED", "STRAIN_LIMIT_YIELDED", "COLLIDER_YIELDED", "PINS_YIELDED",
                                       "STEP_INCOMPLETE"};
    py::class_<Event>(module, "Event", py::module_local())
        .def_readonly("part", &Event::part)
        .def_property_readonly("kind",
                               [](const Event& event) { return kKinds.at(static_cast<std::size_t>(event.kind)); })
        .def_readonly("amount", &Event::amount);

    const auto count = [](int Statistics::*member) {
        return [member](const FrameReport& report) { return report.statistics.*member; };
    };
    py::class_<FrameReport>(module, "FrameReport", py::module_local())
        .def_property_readonly("steps", count(&Statistics::steps))
        .def_property_readonly("newton_iterations", count(&Statistics::newton_iterations))
        .def_property_readonly("linear_iterations", count(&Statistics::linear_iterations))
        .def_property_readonly("contacts", count(&Statistics::contacts))
        .def_property_readonly("stage_seconds",
                               [](const FrameReport& report) {
                                   std::map<std::string_view, double> seconds;
                                   for (std::size_t i = 0; i < kStageNames.size(); ++i)
                                       seconds[kStageNames[i]] = report.statistics.stage_seconds[i];
                                   return seconds;
                               })
        .def_readonly("events", &FrameReport::events);
}

void bind_world(py::module_& module) {
    py::class_<World>(module, "World", py::module_local())
        .def(py::init([](const std::array<double, 3>& gravity, double frame_seconds, double steps_per_second,
                         double air_density, int threads) {
                 const Environment environment{{gravity[0], gravity[1], gravity[2]}, air_density};
                 return std::make_unique<World>(WorldSettings{environment, frame_seconds, steps_per_second, threads});
             }),
             py::kw_only(), "gravity"_a, "frame_seconds"_a, "steps_per_second"_a, "air_density"_a, "threads"_a)
        .def(
            "add_cloth",
            [](World& world, const Array<double>& points, const Array<int>& triangles, const Array<double>& axes,
               const py::object& cloth, const py::object& contact, double pin_frequency) {
                return world.add_cloth(mesh_of(points, triangles), axes_of(axes), cloth_of(cloth), contact_of(contact),
                                       pin_frequency);
            },
            "points"_a, "triangles"_a, "axes"_a, "cloth"_a, "contact"_a, "pin_frequency"_a)
        .def(
            "add_flesh",
            [](World& world, const Array<double>& points, const Array<int>& triangles, const Array<double>& axes,
               const py::object& flesh, const py::object& contact, double pin_frequency) {
                return world.add_flesh(mesh_of(points, triangles), axes_of(axes), flesh_of(flesh), contact_of(contact),
                                       pin_frequency);
            },
            "points"_a, "triangles"_a, "axes"_a, "flesh"_a, "contact"_a, "pin_frequency"_a)
        .def(
            "add_collider",
            [](World& world, const Array<double>& points, const Array<int>& triangles, const py::object& contact) {
                return world.add_collider(mesh_of(points, triangles), contact_of(contact));
            },
            "points"_a, "triangles"_a, "contact"_a)
        .def(
            "add_pose",
            [](World& world, int part, double frame, const Array<double>& points,
               const std::optional<Array<float>>& pin_weights) {
                PoseTrack::Pose pose{frame, rows_of<Point>(points), {}};
                if (pin_weights) pose.weights.assign(pin_weights->data(), pin_weights->data() + pin_weights->size());
                world.add_pose(part, std::move(pose));
            },
            "part"_a, "frame"_a, "points"_a, "pin_weights"_a = py::none())
        .def("start", &World::start, py::call_guard<py::gil_scoped_release>())
        .def(
            "step_frame",
            [](World& world, const py::function& should_stop) {
                const py::gil_scoped_release release;
                return world.step_frame([&] {
                    const py::gil_scoped_acquire acquire;
                    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
                    return should_stop().cast<bool>();
                });
            },
            "should_stop"_a)
        .def(
            "positions",
            [](const World& world, int part) {
                const std::vector<Point> points = world.positions(part);
                Array<double> array({count_of(points), 3});
                std::memcpy(array.mutable_data(), points.data(), points.size() * sizeof(Point));
                return array;
            },
            "part"_a)
        .def("element_count", &World::element_count, "part"_a);
}

}  // namespace
}  // namespace supple

PYBIND11_MODULE(SUPPLE_MODULE, module) {
    module.attr("instruction_set") = SUPPLE_INSTRUCTION_SET;
    module.attr("version") = SUPPLE_VERSION;
    module.def("supported_instruction_sets", &supple::supported_instruction_sets);
    supple::bind_reports(module);
    supple::bind_world(module);
}
