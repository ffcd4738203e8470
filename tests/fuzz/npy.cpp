#include "rpca/npy.hpp"

#include <stdexcept>

#include "fuzz.hpp"

void rpca::fuzz::take(std::string_view input) try {
  const NpyArray array{std::as_bytes(std::span{input})};
  static_cast<void>(array.to_matrix(std::nullopt, array.safe_factor()));
  for (std::size_t axis = 0; axis < array.lengths().size(); ++axis) static_cast<void>(array.to_matrix(axis));
} catch (const std::invalid_argument&) {
  return;
}
