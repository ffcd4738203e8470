#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rpca/api.hpp"
#include "rpca/matrix.hpp"

// NumPy's .npy format, versions 1 to 3.
namespace rpca {

/// How an array is seen as a matrix: one axis gives the columns, and the others, in C order, give the rows.
struct RPCA_API ArrayShape {
  std::vector<std::size_t> lengths;
  std::optional<std::size_t> sample_axis;  ///< without one, the whole array is one column

  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] std::size_t cols() const { return sample_axis ? lengths[*sample_axis] : 1; }
  /// The shape of one column.
  [[nodiscard]] ArrayShape sample() const;
  /// As NumPy prints it.
  [[nodiscard]] std::string text() const;
};

/// An array of booleans, integers or floats in either order and byte order. It refers to the bytes that it is given.
class RPCA_API NpyArray {
 public:
  /// Reads only the header. Throws std::invalid_argument saying why `file` is not such an array, or is cut off.
  explicit NpyArray(std::span<const std::byte> file);
  /// An array in memory, whose `type` is as NumPy's dtype.str has it, such as "<f4". Throws likewise.
  NpyArray(std::string_view type, std::vector<std::size_t> lengths, bool fortran_order,
           std::span<const std::byte> items);

  [[nodiscard]] const std::vector<std::size_t>& lengths() const { return lengths_; }
  [[nodiscard]] bool holds_doubles() const { return type_ == "f8"; }
  /// Whether it does, or has values that are extreme for a float or whole numbers that a float would round.
  [[nodiscard]] bool needs_doubles() const;

  /// A power of two that brings the values well within the range of a float; 1 unless they are extreme.
  [[nodiscard]] double safe_factor() const;

  /// The values times `factor`. Throws std::invalid_argument, with the index, for infinity.
  [[nodiscard]] Matrix to_matrix(std::optional<std::size_t> sample_axis, double factor = 1) const;
  [[nodiscard]] BasicMatrix<double> to_doubles(std::optional<std::size_t> sample_axis) const;

 private:
  void describe(std::string_view dtype, std::vector<std::size_t> lengths, bool fortran_order,
                std::span<const std::byte> items);
  [[nodiscard]] double peak() const;
  template <class T>
  [[nodiscard]] BasicMatrix<T> read_all(std::optional<std::size_t> sample_axis, double factor) const;
  /// Reads values that lie `step` items apart.
  void read(std::size_t first, std::size_t step, std::span<double> out) const;

  std::vector<std::size_t> lengths_;
  bool fortran_order_ = false;
  bool swapped_ = false;
  std::string_view type_;  // a letter and the bytes of an item
  void (*read_)(const std::byte*, std::size_t, bool, std::span<double>) = nullptr;
  std::span<const std::byte> items_;
};

/// Whether `file` starts as a .npy file does.
[[nodiscard]] RPCA_API bool looks_like_npy(std::span<const std::byte> file);

enum class NpyType : std::uint8_t { kFloat32, kFloat64 };

/// Hands `write` the file for `values`, a row-major matrix that is seen as `shape`, times `factor`.
RPCA_API void write_npy(std::span<const float> values, const ArrayShape& shape, NpyType type, double factor,
                        const std::function<void(std::span<const std::byte>)>& write);
/// The same for doubles, as they are.
RPCA_API void write_npy(std::span<const double> values, const ArrayShape& shape,
                        const std::function<void(std::span<const std::byte>)>& write);

}  // namespace rpca
