#include <system_error>

#include "bindings.hpp"
#include "convert.hpp"
#include "rpca/options.hpp"

namespace rpca::python {
namespace {

// What is not the caller's mistake is nearly always a file's fault.
void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const py::builtin_exception&) {
    throw;
  } catch (const std::invalid_argument& error) {
    PyErr_SetObject(PyExc_ValueError, to_str(error.what()).ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, py::make_tuple(error.code().value(), to_str(error.what())).ptr());
  } catch (const std::runtime_error& error) {
    PyErr_SetObject(PyExc_OSError, to_str(error.what()).ptr());
  }
}

py::object option_value(const Settings& settings, const Option& option) {
  return std::visit(
      [&](const auto& kind) -> py::object {
        const auto& value = settings.*kind.member;
        if constexpr (std::is_arithmetic_v<std::remove_cvref_t<decltype(value)>>) return py::cast(value);
        return to_str(option_text(settings, option));
      },
      option.kind);
}

void bind_settings(py::module_& module) {
  py::class_<Settings>(module, "Settings")
      .def(py::init())
      .def("get",
           [](const Settings& settings, std::string_view name) { return option_value(settings, find_option(name)); })
      .def("set", [](Settings& settings, std::string_view name, std::string_view text) {
        set_option(settings, find_option(name), text);
      });
  module.def("options", [] {
    py::list rows;
    for (const Option& option : options()) {
      rows.append(py::make_tuple(option.name, option.help, allowed_values(option), option.adjustable));
    }
    return rows;
  });
}

}  // namespace
}  // namespace rpca::python

PYBIND11_MODULE(_native, module) {
  using namespace rpca::python;
  module.attr("version") = RPCA_VERSION;
  py::register_local_exception_translator(translate);
  bind_settings(module);
  bind_subtractor(module);
  bind_solver(module);
  bind_scan(module);
}
