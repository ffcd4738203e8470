#include <pybind11/stl.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <utility>

#include "bindings.hpp"
#include "convert.hpp"
#include "rpca/array_solver.hpp"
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

/// Gives Python's signal handlers their turn between iterations, and throws what they raise.
ArrayDecomposition solve_until_signal(const NpyArray& array, std::optional<std::size_t> sample_axis,
                                      SolverOptions options, const NpyArray* side) {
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
  ArrayDecomposition result;
  {
    const py::gil_scoped_release unlocked;
    result = solve(array, sample_axis, std::move(options), side);
  }
  if (stop.stop_requested()) throw py::error_already_set();
  return result;
}

py::tuple solve_array(const NpyArray& array, std::optional<std::size_t> sample_axis, SolverOptions options,
                      const NpyArray* side, const NpyArray* graph) {
  if (graph != nullptr) options.graph = graph->to_matrix(1, graph->safe_factor());
  ArrayDecomposition parts = solve_until_signal(array, sample_axis, std::move(options), side);
  return py::make_tuple(std::move(parts.low_rank), std::move(parts.sparse), std::move(parts.graph),
                        std::move(parts.mean), std::move(parts.outlier_scores), to_dict(fields(parts.summary)),
                        caveat(parts.summary));
}

/// NumPy then uses its values where they lie.
template <class T>
void bind_matrix(py::module_& module, const char* name) {
  py::class_<BasicMatrix<T>>(module, name, py::buffer_protocol{}).def_buffer([](BasicMatrix<T>& matrix) {
    return py::buffer_info{
        matrix.values().data(), {matrix.rows(), matrix.cols()}, {matrix.cols() * sizeof(T), sizeof(T)}};
  });
}

}  // namespace

void bind_solver(py::module_& module) {
  bind_matrix<float>(module, "Floats");
  bind_matrix<double>(module, "Doubles");

  py::class_<NpyArray>(module, "Array")
      .def(py::init([](std::string_view type, std::vector<std::size_t> shape, bool fortran, const py::buffer& items) {
             const py::buffer_info bytes = items.request();
             return NpyArray{type,
                             std::move(shape),
                             fortran,
                             {static_cast<const std::byte*>(bytes.ptr), static_cast<std::size_t>(bytes.size)}};
           }),
           py::keep_alive<1, 5>{});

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
  module.def("default_method", [](const std::vector<std::string>& given) {
    return name(default_array_method(std::vector<std::string_view>{given.begin(), given.end()}));
  });
  module.def("solve", solve_array);
}

}  // namespace rpca::python
