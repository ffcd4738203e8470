#pragma once

#include <span>
#include <string_view>

#include "bindings.hpp"
#include "rpca/fields.hpp"
#include "rpca/frame.hpp"

// Between the library's values and Python's. All of these need the GIL.
namespace rpca::python {

/// Paths need not be UTF-8, and so neither need the messages that name them.
[[nodiscard]] py::str to_str(std::string_view text);

[[nodiscard]] py::dict to_dict(const Record& record);
[[nodiscard]] py::list to_list(std::span<const Track> tracks);
[[nodiscard]] py::list to_list(std::span<const MotionEvent> events);

/// The pixels of an array that rpca/_frames.py has checked, which stay where they are while this lives. It goes through
/// the buffer protocol, so that one build suits every release of NumPy.
struct Picture {
  enum class Use : std::uint8_t { kRead, kWrite };

  /// None gives an empty view.
  Picture(const py::object& array, Use use);

  py::buffer_info buffer;
  VideoFormat format;
  FrameView view;
};

}  // namespace rpca::python
