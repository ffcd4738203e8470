#pragma once

#include <pybind11/pybind11.h>

// Each part of the module is a file of its own, so that they compile side by side. rpca/_native.pyi lists them all.
namespace rpca::python {

namespace py = pybind11;

using WithoutGil = py::call_guard<py::gil_scoped_release>;

void bind_subtractor(py::module_& module);
void bind_solver(py::module_& module);
void bind_scan(py::module_& module);

}  // namespace rpca::python
