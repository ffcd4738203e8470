#include "rpca/solver.hpp"

#include <pybind11/stl.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <utility>

#include "bindings.hpp"
#include "convert.hpp"
#include "rpca/npy.hpp"
#include "rpca/settings.hpp"
#include "rpca/solver_options.hpp"

namespace rpca::python {
namespace {

const SolverOption& find_solver_option(std::string_view name) {
  const auto found = std::ranges::find(solver_options(), name, &SolverOption::name);
  if (found == solver_options().end()) throw std::invalid_argument("there is no such option");
  return *found;
}

py::object get_value(const SolverOptions& options, std::string_view option) {
  const auto get = [&]<class T>(T SolverOptions::* member) {
    if constexpr (std::is_same_v<T, Loss>) {
      return py::cast(name(options.*member));
    } else {
      return py::cast(options.*member);
    }
  };
  return std::visit(get, find_solver_option(option).member);
}

void set_value(SolverOptions& options, std::string_view name, const std::string& keyword, const py::object& value) {
  const SolverOption& option = find_solver_option(name);
  check_method(keyword, option.methods, options.method);
  const auto set = [&]<class T>(T SolverOptions::* member) {
    if constexpr (std::is_same_v<T, Loss>) {
      options.*member = parse_loss(std::string{py::str{value}});
    } else {
      try {
        options.*member = value.cast<T>();
      } catch (const py::cast_error&) {
        const char* kind = std::is_same_v<T, bool>  ? "True or False"
                           : std::is_same_v<T, int> ? "a whole number"
                                                    : "a number";
        throw std::invalid_argument(keyword + " is " + std::string{py::repr(value)} + ", but must be " + kind);
      }
    }
  };
  std::visit(set, option.member);
}

Matrix as_column(const std::vector<float>& values) {
  Matrix column{values.size(), 1};
  std::ranges::copy(values, column.values().begin());
  return column;
}

/// Gives Python's signal handlers their turn between iterations, and throws what they raise.
Decomposition solve_until_signal(const Matrix& data, SolverOptions& options) {
  using Clock = std::chrono::steady_clock;
  // Taking the GIL from a busy thread costs 5 ms, which is more than many an iteration.
  constexpr std::chrono::milliseconds kInterval{100};
  std::stop_source stop;
  options.stop = stop.get_token();
  options.progress = [&, next = Clock::now() + kInterval](const SolverProgress&) mutable {
    if (stop.stop_requested() || Clock::now() < next) return;
    const py::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) stop.request_stop();
    next = Clock::now() + kInterval;
  };
  Decomposition result;
  {
    const py::gil_scoped_release unlocked;
    result = solve(data, options);
  }
  if (stop.stop_requested()) throw py::error_already_set();
  return result;
}

/// Uses up `side` and `graph`.
py::tuple solve_matrix(const Matrix& data, SolverOptions options, Matrix& side, Matrix& graph) {
  using namespace py::literals;
  options.side = std::exchange(side, {});
  options.graph = std::exchange(graph, {});
  Decomposition result = solve_until_signal(data, options);
  const SolverSummary& summary = result.summary;
  return py::make_tuple(
      std::move(result.low_rank), std::move(result.sparse), std::move(result.graph), as_column(result.mean),
      as_column(result.outlier_scores),
      py::dict{"method"_a = name(options.method), "rows"_a = data.rows(), "columns"_a = data.cols(),
               "stopped"_a = name(summary.reason), "iterations"_a = summary.iterations, "rank"_a = summary.rank,
               "sparsity"_a = summary.sparsity, "residual"_a = summary.residual, "seconds"_a = summary.seconds});
}

}  // namespace

void bind_solver(py::module_& module) {
  py::class_<Matrix>(module, "Matrix", py::buffer_protocol{}).def(py::init()).def_buffer([](Matrix& matrix) {
    return py::buffer_info{
        matrix.values().data(), {matrix.rows(), matrix.cols()}, {matrix.cols() * sizeof(float), sizeof(float)}};
  });

  py::class_<NpyArray>(module, "Array")
      .def(py::init([](std::string_view type, std::vector<std::size_t> shape, bool fortran, const py::buffer& items) {
             const py::buffer_info bytes = items.request();
             return NpyArray{type,
                             std::move(shape),
                             fortran,
                             {static_cast<const std::byte*>(bytes.ptr), static_cast<std::size_t>(bytes.size)}};
           }),
           py::keep_alive<1, 5>{})
      .def("safe_factor", &NpyArray::safe_factor, WithoutGil{})
      .def("to_matrix", &NpyArray::to_matrix, WithoutGil{});

  py::class_<SolverOptions>(module, "SolverOptions")
      .def(py::init([](const Settings& settings) {
        SolverOptions options;
        options.method = settings.method;
        options.threads = settings.threads;
        return options;
      }))
      .def("get", get_value)
      .def("set", set_value)
      .def("check", [](const SolverOptions& options, std::size_t rows, std::size_t cols) {
        validate(options);
        check_size(rows, cols, options);
      });

  module.def("solver_options", [] {
    py::list rows;
    for (const SolverOption& option : solver_options()) {
      rows.append(py::make_tuple(option.name, option.help, names(option.methods)));
    }
    return rows;
  });
  module.def("solve", solve_matrix);
}

}  // namespace rpca::python
