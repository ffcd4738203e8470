#include "rpca/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "linalg/block.hpp"
#include "npy/header.hpp"
#include "parallel/tasks.hpp"

namespace rpca {
namespace {

constexpr char kOwnOrder = std::endian::native == std::endian::little ? '<' : '>';
constexpr char kOtherOrder = kOwnOrder == '<' ? '>' : '<';

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::size_t product(std::span<const std::size_t> lengths) {
  return std::accumulate(lengths.begin(), lengths.end(), std::size_t{1}, std::multiplies{});
}

struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    if (exponent == 31) return fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
    const double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 != 0 ? -size : size;
  }
};

template <class T>
void read_items(const std::byte* first, std::size_t step, bool swapped, std::span<double> out) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    std::array<std::byte, sizeof(T)> bytes{};
    std::memcpy(bytes.data(), first + i * step * sizeof(T), sizeof(T));
    if (swapped) std::ranges::reverse(bytes);
    out[i] = static_cast<double>(std::bit_cast<T>(bytes));
  }
}

struct ItemType {
  std::string_view code;
  void (*read)(const std::byte*, std::size_t, bool, std::span<double>);
};

constexpr std::array<ItemType, 12> kItemTypes{{
    {"f8", read_items<double>},
    {"f4", read_items<float>},
    {"f2", read_items<Half>},
    {"u1", read_items<std::uint8_t>},
    {"u2", read_items<std::uint16_t>},
    {"u4", read_items<std::uint32_t>},
    {"u8", read_items<std::uint64_t>},
    {"i1", read_items<std::int8_t>},
    {"i2", read_items<std::int16_t>},
    {"i4", read_items<std::int32_t>},
    {"i8", read_items<std::int64_t>},
    {"b1", read_items<std::uint8_t>},
}};

// How far apart, in items, the neighbours along each axis lie.
std::vector<std::size_t> item_steps(std::span<const std::size_t> lengths, bool fortran_order) {
  std::vector<std::size_t> steps(lengths.size());
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    steps[axis] = product(fortran_order ? lengths.first(axis) : lengths.subspan(axis + 1));
  }
  return steps;
}

template <class T, class Value>
void write_items(std::span<const Value> values, const ArrayShape& shape, double factor,
                 const std::function<void(std::span<const std::byte>)>& write) {
  const std::string header = npy::make_header(fmt::format("{}f{}", kOwnOrder, sizeof(T)), shape.text());
  write(std::as_bytes(std::span{header}));
  constexpr std::size_t kPiece = 1U << 15U;
  std::vector<T> piece(kPiece);
  std::size_t used = 0;
  const auto add = [&](const Value* first, std::size_t count, std::size_t step) {
    for (std::size_t i = 0; i < count; ++i) {
      piece[used++] = static_cast<T>(first[i * step] * factor);
      if (used == kPiece) write(std::as_bytes(std::span{piece}.first(std::exchange(used, 0))));
    }
  };
  const std::size_t cols = shape.cols();
  const std::size_t inner = shape.sample_axis ? product(std::span{shape.lengths}.subspan(*shape.sample_axis + 1)) : 1;
  if (inner == 1) {
    add(values.data(), values.size(), 1);
  } else {
    for (std::size_t first = 0; first < values.size(); first += inner * cols) {
      for (std::size_t col = 0; col < cols; ++col) add(&values[first + col], inner, cols);
    }
  }
  write(std::as_bytes(std::span{piece}.first(used)));
}

}  // namespace

std::size_t ArrayShape::rows() const { return product(sample().lengths); }

ArrayShape ArrayShape::sample() const {
  ArrayShape one{lengths, std::nullopt};
  if (sample_axis) one.lengths.erase(one.lengths.begin() + static_cast<std::ptrdiff_t>(*sample_axis));
  return one;
}

std::string ArrayShape::text() const {
  std::string list;
  for (const std::size_t length : lengths) list += fmt::format("{}{}", list.empty() ? "" : ", ", length);
  return fmt::format("({}{})", list, lengths.size() == 1 ? "," : "");
}

bool looks_like_npy(std::span<const std::byte> file) { return as_text(file).starts_with(npy::kMagic); }

NpyArray::NpyArray(std::span<const std::byte> file) {
  npy::Header header = npy::parse_header(as_text(file));
  describe(header.type, std::move(header.lengths), header.fortran_order, file.subspan(header.bytes));
}

NpyArray::NpyArray(std::string_view type, std::vector<std::size_t> lengths, bool fortran_order,
                   std::span<const std::byte> items) {
  describe(type, std::move(lengths), fortran_order, items);
}

void NpyArray::describe(std::string_view dtype, std::vector<std::size_t> lengths, bool fortran_order,
                        std::span<const std::byte> items) {
  std::string_view code = dtype;
  swapped_ = code.starts_with(kOtherOrder);
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  const auto* type = std::ranges::find(kItemTypes, code, &ItemType::code);
  if (type == kItemTypes.end()) {
    constexpr std::size_t kShown = 16;
    throw std::invalid_argument(fmt::format(
        "the dtype '{}' is not a real number of up to 64 bits; convert it with astype", dtype.substr(0, kShown)));
  }
  type_ = type->code;
  read_ = type->read;
  fortran_order_ = fortran_order;
  lengths_ = std::move(lengths);
  if (std::ranges::count(lengths_, 0) > 0) {
    throw std::invalid_argument(fmt::format("the array is empty: its shape is {}", ArrayShape{lengths_, {}}.text()));
  }

  // In double, which is exact for any size that a file can have and does not wrap around for the rest.
  const double needed =
      std::accumulate(lengths_.begin(), lengths_.end(), static_cast<double>(type_[1] - '0'), std::multiplies{});
  items_ = items;
  if (needed > static_cast<double>(items_.size())) {
    throw std::invalid_argument(
        fmt::format("the file is cut off: it has {} of the {} bytes of its values", items_.size(), needed));
  }
  if (needed < static_cast<double>(items_.size())) {
    throw std::invalid_argument(
        fmt::format("the file has {} bytes of values where its header announces {}; it is "
                    "damaged or holds several arrays",
                    items_.size(), needed));
  }
}

void NpyArray::read(std::size_t first, std::size_t step, std::span<double> out) const {
  read_(&items_[first * (type_[1] - '0')], step, swapped_, out);
}

double NpyArray::peak() const {
  constexpr std::size_t kPiece = 1U << 14U;
  const std::size_t count = product(lengths_);
  std::vector<double> peaks(linalg::divide_up(count, kPiece));
  run_tasks(peaks.size(), [&](std::size_t i) {
    std::vector<double> piece(std::min(kPiece, count - i * kPiece));
    read(i * kPiece, 1, piece);
    peaks[i] = std::transform_reduce(
        piece.begin(), piece.end(), 0.0, [](double a, double b) { return std::max(a, b); },
        [](double value) { return std::isfinite(value) ? std::abs(value) : 0; });
  });
  return std::ranges::max(peaks);
}

bool NpyArray::needs_doubles() const {
  if (type_.starts_with('f')) return holds_doubles() || safe_factor() != 1;
  return type_[1] >= '4' && peak() > std::ldexp(1, std::numeric_limits<float>::digits);
}

double NpyArray::safe_factor() const {
  if (type_ != "f4" && type_ != "f8") return 1;
  const double peak = this->peak();
  constexpr int kSafeExponent = 80;
  constexpr int kLargestExponent = 1000;
  if (peak == 0 || std::abs(std::ilogb(peak)) < kSafeExponent) return 1;
  return std::ldexp(1, -std::clamp(std::ilogb(peak), -kLargestExponent, kLargestExponent));
}

template <class T>
BasicMatrix<T> NpyArray::read_all(std::optional<std::size_t> sample_axis, double factor) const {
  const ArrayShape shape{lengths_, sample_axis};
  const std::vector<std::size_t> steps = item_steps(lengths_, fortran_order_);
  const std::size_t step = sample_axis ? steps[*sample_axis] : 0;
  BasicMatrix<T> matrix{shape.rows(), shape.cols()};
  // The place of a row's first item, and its index along each axis.
  const auto locate = [&](std::size_t row, std::span<std::size_t> index) {
    std::size_t first = 0;
    for (std::size_t axis = lengths_.size(); axis-- > 0;) {
      if (axis == sample_axis) continue;
      index[axis] = row % lengths_[axis];
      row /= lengths_[axis];
      first += index[axis] * steps[axis];
    }
    return first;
  };

  constexpr std::size_t kRowsPerTask = 1024;
  share_out(matrix.rows(), kRowsPerTask, 8 * matrix.values().size(), [&](std::size_t first, std::size_t count) {
    std::vector<std::size_t> index(lengths_.size());
    std::vector<double> items(matrix.cols());
    for (std::size_t row = first; row < first + count; ++row) {
      read(locate(row, index), step, items);
      std::ranges::transform(items, &matrix(row, 0), [factor](double item) { return static_cast<T>(item * factor); });
    }
  });

  const std::span<const T> values = matrix.values();
  const auto bad = std::ranges::find_if(values, [](T value) { return std::isinf(value); });
  if (bad == values.end()) return matrix;
  const auto place = static_cast<std::size_t>(bad - values.begin());
  ArrayShape index = shape;
  double item = 0;
  read(locate(place / matrix.cols(), index.lengths) + place % matrix.cols() * step, 0, {&item, 1});
  if (sample_axis) index.lengths[*sample_axis] = place % matrix.cols();
  throw std::invalid_argument(fmt::format("the value at {} is {}", index.text(),
                                          std::isinf(item) ? "infinite; a missing value must be NaN" : "too large"));
}

Matrix NpyArray::to_matrix(std::optional<std::size_t> sample_axis, double factor) const {
  return read_all<float>(sample_axis, factor);
}

BasicMatrix<double> NpyArray::to_doubles(std::optional<std::size_t> sample_axis) const {
  return read_all<double>(sample_axis, 1);
}

void write_npy(std::span<const float> values, const ArrayShape& shape, NpyType type, double factor,
               const std::function<void(std::span<const std::byte>)>& write) {
  (type == NpyType::kFloat64 ? write_items<double, float> : write_items<float, float>)(values, shape, factor, write);
}

void write_npy(std::span<const double> values, const ArrayShape& shape,
               const std::function<void(std::span<const std::byte>)>& write) {
  write_items<double>(values, shape, 1, write);
}

}  // namespace rpca
