#include "rpca/subtractor.hpp"

#include <array>
#include <stdexcept>

#include "bindings.hpp"
#include "convert.hpp"
#include "io/feed/feeder.hpp"
#include "io/frames/convert.hpp"
#include "rpca/model_file.hpp"
#include "rpca/plate.hpp"

namespace rpca::python {
namespace {

using enum Picture::Use;

Frame read_still(const std::string& path, const VideoFormat& format) {
  const io::FrameInfo info{.format = format};
  if (format.pixel != interleaved_format(3, 16)) return {format, io::read_picture({.location = path}, info).view()};
  const auto deep = io::to_pixel_format(io::read_picture({.location = path}, info.as("Y444_16LE")), AV_PIX_FMT_BGR48LE);
  return {format, {{deep->data[0]}, {deep->linesize[0]}}};
}

/// Returns why a periodic save failed, or nothing.
py::str split_frame(Subtractor& subtractor, const py::object& frame, const py::object& mask,
                    const py::object& background, const py::object& foreground, const py::object& residual,
                    double learning_rate, double time) {
  const Picture input{frame, kRead};
  const std::array<Picture, 4> parts{{{background, kWrite}, {foreground, kWrite}, {mask, kWrite}, {residual, kWrite}}};
  const Outputs outputs{parts[0].view, parts[1].view, parts[2].view, parts[3].view};
  std::string warning;
  {
    const py::gil_scoped_release unlocked;
    warning = subtractor.split(input.format, input.view, outputs, learning_rate, time).warning;
  }
  return to_str(warning);
}

void preview_frame(Subtractor& subtractor, const py::object& frame) {
  const Picture input{frame, kRead};
  const py::gil_scoped_release unlocked;
  subtractor.preview(input.format, input.view);
}

/// Height, width, channels and bytes of a value; or None before the first frame.
py::object last_layout(const Subtractor& subtractor) {
  const auto& [pixel, width, height, full_range] = subtractor.format();
  if (pixel == nullptr) return py::none{};
  return py::make_tuple(height, width, pixel->components[0].step, pixel->element_bytes());
}

void draw_last_background(Subtractor& subtractor, const py::object& background) {
  const Picture output{background, kWrite};
  const py::gil_scoped_release unlocked;
  subtractor.draw_background(output.view);
}

void save_learned(const Subtractor& subtractor, const std::string& path) {
  const Snapshot snapshot = subtractor.session().snapshot();
  if (snapshot.samples.empty()) throw std::invalid_argument("there is no model to save before the first frame");
  save_model(snapshot, path);
}

void add_to_plate(PlateMaker& maker, const py::object& frame, double time) {
  const Picture input{frame, kRead};
  const py::gil_scoped_release unlocked;
  maker.add(input.view, time);
}

void finish_plate(PlateMaker& maker, const py::object& plate) {
  const Picture output{plate, kWrite};
  const py::gil_scoped_release unlocked;
  copy_frame(output.format, maker.finish().view(), output.view);
}

}  // namespace

void bind_subtractor(py::module_& module) {
  module.attr("USUAL_FRAME_RATE") = Subtractor::kUsualFrameRate;
  module.def("takes_frames", [](int channels, int bits) { return interleaved_format(channels, bits) != nullptr; });

  py::class_<Subtractor>(module, "Subtractor")
      .def(py::init([](const Settings& settings, double frame_rate) {
        return Subtractor{settings, frame_rate, {.read_picture = read_still}};
      }))
      .def("split", split_frame)
      .def("preview", preview_frame)
      .def("layout", last_layout)
      .def("draw_background", draw_last_background)
      .def("objects", [](const Subtractor& subtractor) { return to_list(subtractor.report().tracks); })
      .def("events", [](const Subtractor& subtractor) { return to_list(subtractor.events()); })
      .def("settings", &Subtractor::settings)
      .def("adjust", &Subtractor::adjust, WithoutGil{})
      .def("save", save_learned, WithoutGil{})
      .def("finish", &Subtractor::finish, WithoutGil{})
      .def("reset", &Subtractor::reset, WithoutGil{})
      .def("settle", &Subtractor::settle, WithoutGil{});

  py::class_<PlateMaker>(module, "PlateMaker")
      .def(py::init([](const py::object& like, const Settings& settings) {
        return PlateMaker{Picture{like, kRead}.format, settings};
      }))
      .def("add", add_to_plate)
      .def("finish", finish_plate);
}

}  // namespace rpca::python
