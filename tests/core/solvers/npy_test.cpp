#include "rpca/npy.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace rpca {
namespace {

using namespace std::string_literals;
using Values = std::vector<float>;

std::string file_with(const std::string& dictionary, const std::string& items, char version = 1) {
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(dictionary.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + dictionary + items;
}

std::string file_of(const std::string& type, const std::string& shape, const std::string& items,
                    const std::string& fortran = "False") {
  return file_with("{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n", items);
}

NpyArray parse(const std::string& file) { return NpyArray{std::as_bytes(std::span{file})}; }

Values values(const std::string& file, std::optional<std::size_t> axis = {}) {
  const NpyArray array = parse(file);
  const Matrix matrix = array.to_matrix(axis, array.safe_factor());
  return {matrix.values().begin(), matrix.values().end()};
}

std::string written(const Values& matrix, const ArrayShape& shape, NpyType type = NpyType::kFloat32,
                    double factor = 1) {
  std::string file;
  write_npy(matrix, shape, type, factor, [&](std::span<const std::byte> bytes) {
    file.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  });
  return file;
}

void expect_refusal(const std::string& file, std::string_view words) {
  try {
    values(file);
    ADD_FAILURE() << "nothing was refused; expected: " << words;
  } catch (const std::invalid_argument& error) {
    EXPECT_NE(std::string_view{error.what()}.find(words), std::string_view::npos) << error.what();
  }
}

TEST(Npy, ReadsEveryOrdinaryTypeInEitherByteOrder) {
  const std::vector<std::tuple<std::string, std::string, float>> items{
      {"b1", "\1", 1},
      {"u1", "\xfe", 254},
      {"i1", "\xfe", -2},
      {"u2", "\xfe\xff", 65534},
      {"i2", "\xfe\xff", -2},
      {"u4", "\0\0\0\x80"s, 0x1p31F},
      {"i4", "\0\0\0\x80"s, -0x1p31F},
      {"u8", "\0\0\0\0\0\0\0\x80"s, 0x1p63F},
      {"i8", "\0\0\0\0\0\0\0\x80"s, -0x1p63F},
      {"f2", "\0\xc1"s, -2.5},
      {"f2", "\3\0"s, 0x3p-24F},
      {"f4", "\0\0\x20\xc0"s, -2.5},
      {"f8", "\0\0\0\0\0\0\4\xc0"s, -2.5},
  };
  for (const auto& [type, little, expected] : items) {
    EXPECT_EQ(values(file_of("<" + type, "(1,)", little)), Values{expected}) << type;
    EXPECT_EQ(values(file_of(">" + type, "()", {little.rbegin(), little.rend()})), Values{expected}) << type;
  }
}

TEST(Npy, AnyAxisCanHoldTheSamplesInEitherOrder) {
  const std::string c_order = file_of("|u1", "(2, 3, 2)", {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  const std::string fortran = file_of("|u1", "(2, 3, 2)", {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}, "True");
  const std::vector<Values> expected{{0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11},
                                     {0, 2, 4, 1, 3, 5, 6, 8, 10, 7, 9, 11},
                                     {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    EXPECT_EQ(values(c_order, axis), expected[axis]);
    EXPECT_EQ(values(fortran, axis), expected[axis]);
    EXPECT_EQ(values(written(expected[axis], {{2, 3, 2}, axis})), expected[2]);
  }
}

TEST(Npy, ReadsTheHeadersOfOtherWriters) {
  for (const char version : {1, 2, 3}) {
    EXPECT_EQ(values(file_with(R"({"shape":(2L,1L),"fortran_order":True,"descr":"u1"})", "\4\5", version)),
              (Values{4, 5}));
  }
}

TEST(Npy, WritesTheBytesThatNumPyWould) {
  const std::string header = "\x93NUMPY\1\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }"s;
  EXPECT_EQ(written({-2.5}, {{1}, {}}), header + std::string(127 - header.size(), ' ') + "\n\0\0\x20\xc0"s);
}

TEST(Npy, LargeArraysSurviveTheRoundTrip) {
  Values matrix(150'000);
  for (std::size_t i = 0; i < matrix.size(); ++i) matrix[i] = static_cast<float>(i);
  EXPECT_EQ(values(written(matrix, {{30, 50, 100}, 0}, NpyType::kFloat64), 0), matrix);
}

TEST(Npy, ExtremeDoublesKeepTheirRatios) {
  for (const double factor : {0x1p1000, 0x1p-900}) {
    EXPECT_EQ(values(written({1, -0.25}, {{2}, {}}, NpyType::kFloat64, factor)), (Values{1, -0.25}));
  }
}

TEST(Npy, SaysWhatIsWrongWithAFile) {
  expect_refusal("", "empty");
  expect_refusal("1,2,3\n", "not a .npy");
  expect_refusal("PK\3\4", ".npz");
  expect_refusal(file_with("{}", "", 4), "version 4");
  expect_refusal(file_with("{'descr': '|u1', 'shape': ()}", "\1"), "lacks");
  expect_refusal(file_with("{'descr': [('a', '<f4')]}", ""), "named fields");
  expect_refusal(file_of("<c8", "(1,)", "12345678"), "'<c8' is not a real number");
  expect_refusal(file_of("|O", "(1,)", "12345678"), "'|O' is not a real number");
  expect_refusal(file_of("<f4", "(3, 0)", ""), "empty: its shape is (3, 0)");
  expect_refusal(file_of("<f4", "(-1,)", ""), "not a possible number");
  expect_refusal(file_of("<f4", "(2,)", "1234567"), "has 7 of the 8 bytes");
  expect_refusal(file_of("<f4", "(1,)", "12345678"), "several arrays");
  expect_refusal(file_of("|u1", "(9223372036854775809, 2)", "12"), "cut off");
  expect_refusal(written({0, 0, 0, 0, 0, INFINITY}, {{2, 3}, 1}), "at (1, 2) is infinite");
  expect_refusal(file_of("<f2", "(1,)", "\0\x7c"s), "at (0,) is infinite");
}

TEST(Npy, EveryCutIsNoticed) {
  const std::string whole = written({1, 2, 3, 4}, {{2, 2}, 1});
  for (std::size_t length = 1; length < whole.size(); ++length) expect_refusal(whole.substr(0, length), "cut off");
}

TEST(Npy, AMutatedFileIsReadWithinItsBytesOrRefused) {
  const std::string whole = file_of("<i2", "(2, 3)", "aabbccddeeff");
  const std::string alphabet = "0123489(),' <>fiuL{}[:\0\xff"s;
  std::mt19937 random{1};
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string file = whole;
    for (unsigned edits = 1 + random() % 3; edits > 0; --edits) {
      file.replace(random() % file.size(), random() % 2, random() % 2, alphabet[random() % alphabet.size()]);
    }
    try {
      ASSERT_LT(values(file).size(), file.size());
      ++accepted;
    } catch (const std::invalid_argument& error) {
      ASSERT_STRNE(error.what(), "");
    }
  }
  EXPECT_GT(accepted, 100);
  EXPECT_LT(accepted, 4000);
}

}  // namespace
}  // namespace rpca
