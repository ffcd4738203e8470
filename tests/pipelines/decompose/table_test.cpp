// Tables as spreadsheets save them.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "commands/decompose/table/layout.hpp"
#include "commands/decompose/table/numbers.hpp"

namespace rpca::cli {
namespace {

using namespace std::string_literals;

/// The numbers that are found, with | after each row, or else the complaint.
std::string found_in(const std::string& text, const TableHints& hints = {}) try {
  const TableLayout layout = find_layout(Spreadsheet{text}, hints);
  std::string found;
  for (std::size_t i = 0; i < layout.values.size(); ++i) {
    found += fmt::format("{}{}", layout.values[i], (i + 1) % layout.columns.size() == 0 ? "|" : " ");
  }
  return found;
} catch (const std::invalid_argument& error) {
  return error.what();
}

TEST(Table, GivesTheSameNumbersHoweverItWasSaved) {
  const auto as_utf16 = [](std::string_view ascii) {
    std::string text = "\xff\xfe";
    for (const char letter : ascii) text += {letter, '\0'};
    return text;
  };
  for (const std::string& text : {
           "1.5,-2,1200\n4,nan,0.25\n"s,
           "a,b,c\n1.5,-2,1200\n4,,0.25"s,
           "\xef\xbb\xbf\"a\",\"b,\"\"\nc\",d\r\n\"1.5\",\"-2\",\"1,200\"\r\n4,#N/A,25%\r\n"s,
           "sep=;\r;a;b;c\rx;1,5;-2;1.200\ry;4;;0,25\r"s,
           "Zeit;T \xb0;b;c;\n01.02.2024;1,5;\xe2\x88\x92 2;1 200;\n02.02.2024;4;-;2,5E-1;\n;;;;\n"s,
           as_utf16("id\ta\tb\tc\r\nx\t1.5\t(2)\t$1,200.00\r\ny\t4\tNA\t.25\r\n"),
           "Run 7, 12 May\nRate,100,,\n\n,a,b,c\n,K,K,Pa\nx, 1.5, -2, 1200 \n\n,a,b,c\ny, +4, , 0.25\n\nEnd of run\n"s,
           "# a b c\n  1.5e0   -2 1200 \n  4.0e0  NaN 0.25\n"s,
           "id,a,b,c\n,-,-,-\nx,1.5,-2,1200\ny,4,-,0.25\nTotal:,5.5,-2,1200.25\n"s,
           "a,note,b,c,empty\n1.5,ok,-2,1200,\n4,bad,null,0.25,\n"s,
           "\"a\",\"b\",\"c\"\n\"r1\",1.5,-2,1200\n\"r2\",4,NA,0.25\n"s,
       }) {
    EXPECT_EQ(found_in(text), "1.5 -2 1200|4 nan 0.25|") << text;
  }
}

TEST(Table, NumbersThatCountRowsOrColumnsAreLabels) {
  const std::string rows = "0,5,3\n1,2,8\n2,7,1\n3,4,9\n4,6,2\n";
  for (const char* header : {"", "t,a,b\n", ",0,1\n", "nm,400,410\n"}) {
    EXPECT_EQ(found_in(header + rows), "5 3|2 8|7 1|4 9|6 2|") << header;
  }
  EXPECT_EQ(found_in("land,2019,2020,2021,2022,2023\nx,5,3,2,8,7\ny,1,4,9,6,2\n"), "5 3 2 8 7|1 4 9 6 2|");
  EXPECT_EQ(found_in(rows, {.header_lines = 3, .label_columns = 0}), "3 4 9|4 6 2|");
  EXPECT_EQ(found_in("1,2\n2,4\n3,6\n4,8\n5,10\n"), "1 2|2 4|3 6|4 8|5 10|") << "all its columns grow";
  EXPECT_EQ(found_in(",5\n2,8\n7,1\n"), "nan 5|2 8|7 1|");
}

TEST(Table, WhatIsWrongOrMayBeReadTwoWaysIsNamed) {
  for (const auto& [text, words] : std::initializer_list<std::pair<std::string, const char*>>{
           {"", "holds no numbers"},
           {"a,b\n", "holds no numbers"},
           {"PK\3\4\0"s, "not text"},
           {"a,b\n1,2\n\"3,4\n", "the quote on line 3 is never closed"},
           {"a,b\n1,2\n3,x4\n2,6\n7,1\n", "'x4' on line 3, column B is no number"},
           {"a,b\n1,2\nERR,ERR\n5,6\n", "'ERR' on line 3, column A is no number"},
           {"a,b\n1,2\n3,inf\n2,6\n7,1\n", "'inf' on line 3"},
           {"a,b,c\n1,2,3\n4,5,1\n7,8", "line 4 has 2 cells where most have 3"},
           {"a;b;c\n1,5;2,5;0.5\n3,5;4,5;0.7\n", "'0.5' on line 2, column C is no number with the decimal comma"},
           {"a\tb\n1,234\t5\n7\t9\n", "'1,234' on line 2 may have a decimal mark or one for thousands"},
           {"a;b\n1.234;5\n7;9\n", "give --decimal point or --decimal comma"},
           {"t,a,b\n1,5,3\n2,2,8\n3,7,1\n", "give --label-columns 1"},
           {"land,2019,2020,2021\nx,5,3,7\ny,1,9,4\n", "give --header-lines 1"},
       }) {
    EXPECT_NE(found_in(text).find(words), std::string::npos) << text << " gave " << found_in(text);
  }
  EXPECT_EQ(found_in("a\tb\n1,234\t5\n7\t9\n", {.decimal = '.'}), "1234 5|7 9|");
  EXPECT_EQ(found_in("a;b\n25,125;24,500\n26,250;23,750\n"), "25.125 24.5|26.25 23.75|");
}

TEST(Table, DatesAndTimesAreNoNumbers) {
  for (const char* cell :
       {"01.02.2024", "2024-01-02", "1-2", "12:30", "1/2", "1,2,3", "--5", "0x10", "1e", "#1", "=\""}) {
    for (const char decimal : {'.', ','}) EXPECT_EQ(read_value(cell, decimal).kind, CellKind::kText) << cell;
  }
}

TEST(Table, AnyTextGivesAWholeMatrixOrAComplaint) {
  const std::string whole = "t;a;b;c\nx;1,5;\"2\";3\ny;4;;6\nz;7;8,5;1\n";
  const std::string alphabet = "0159,;.\"\n\r\t -=(x#";
  std::mt19937 random{1};
  int read = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = whole.substr(random() % 12, 1 + random() % 60);
    for (int i = 0; i < round % 6; ++i) text[random() % text.size()] = alphabet[random() % alphabet.size()];
    try {
      const TableLayout layout = find_layout(Spreadsheet{text}, {});
      ASSERT_FALSE(layout.values.empty()) << text;
      ASSERT_EQ(layout.values.size(), layout.rows.size() * layout.columns.size()) << text;
      ++read;
    } catch (const std::invalid_argument& error) {
      ASSERT_NE(*error.what(), '\0');
    }
  }
  EXPECT_GT(read, 500);
}

}  // namespace
}  // namespace rpca::cli
