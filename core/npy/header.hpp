#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace rpca::npy {

inline constexpr std::string_view kMagic = "\x93NUMPY";

struct Header {
  std::string type;  ///< such as "<f4"
  bool fortran_order = false;
  std::vector<std::size_t> lengths;
  std::size_t bytes = 0;  ///< where the values start
};

/// Throws std::invalid_argument.
[[nodiscard]] Header parse_header(std::string_view file);

/// The bytes before the values of an array in C order.
[[nodiscard]] std::string make_header(std::string_view type, std::string_view shape);

}  // namespace rpca::npy
