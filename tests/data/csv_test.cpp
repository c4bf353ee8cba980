#include <algorithm>

#include "helpers.hpp"
#include "oribi/detail/cell_numbers.hpp"
#include "oribi/detail/text.hpp"
#include "text/csv_table.hpp"

namespace oribi::testing {
namespace {

using Cells = std::vector<std::string>;
using datasets::CsvOptions;

Dataset csv_of(const std::string& bytes, const CsvOptions& options = {}) {
  return detail::parse_csv(bytes, "table.csv", options);
}

Cells cells_of(const Tensor& texts) { return {texts.data<std::string>(), texts.data<std::string>() + texts.size()}; }

TEST_CASE("csv: text, numbers and labels") {
  const TemporaryFolder folder;
  put_file(folder / "a.csv", "review,stars,Label,price\n\"Good, \"\"very\"\"\nso\",5, pos ,1.5\n5\" disk,1,neg,-2e1\n");
  const Dataset data = datasets::csv(folder / "a.csv", {.label = "label"});
  const Sample all = data.tensors();
  CHECK(cells_of(all.x) == Cells{"Good, \"very\"\nso", "5\" disk"});
  check_close(all.more_x.at(0), Tensor({2, 2}, {5, 1.5, 1, -20}));
  check_values(all.y, {1, 0});
  CHECK(data.class_names() == Cells{"neg", "pos"});

  const Sample picked = datasets::csv(folder / "a.csv", {.targets = {"price"}, .text = {"stars"}}).tensors();
  CHECK((cells_of(picked.x) == Cells{"5", "1"} && picked.more_x.empty()));
  check_close(picked.y, Tensor({2, 1}, {1.5, -20}));
  CHECK(csv_of("x,y\n1,10\n1,9\n1,-1", {.label = "y"}).class_names() == Cells{"-1", "9", "10"});
  check_values(csv_of("x,y\n1,a\n1,b", {.label = "y", .class_names = {"c", "b", "a"}}).tensors().y, {2, 1});
  check_values(csv_of("a,b\n1,\nNA,2", {.missing_value = -1}).tensors().x, {1, -1, -1, 2});
  check_values(csv_of("1;2;a\n3;4;b", {.label = "3", .header = false}).tensors().x, {1, 2, 3, 4});
  CHECK(cells_of(csv_of("text\nGood, fine; ok\n\"Bad, no\"\nSo so\n").tensors().x) ==
        Cells{"Good, fine; ok", "Bad, no", "So so"});
  CHECK(cells_of(csv_of("a\tb\n\"Hi\" he said\tx\n\"Oh\ty", {.label = "b"}).tensors().x) ==
        Cells{"\"Hi\" he said", "\"Oh"});
}

TEST_CASE("csv: files as people save them read like the clean one") {
  const Notices notices;
  for (const char* file : {
           "x,w,y\n1.5,1000,a\n-2,0.25,b",
           "\xEF\xBB\xBFx,w,y\r\n1.5,1000,a\r\n-2,0.25,b\r\n,,\r\n,,\r\n\x1A",
           "x,w,y\r1.5,1000,a\r\r-2,0.25,b\r",
           "sep=;\nx;w;y\n1,5;1.000;a\n-2;0,25;b\n;;\n",
           "\"sep=:\"\nx:w:y\n1.5:1000:a\n-2:.25:b",
           "x\tw\ty\t\t\n1,50 \342\202\254\t1\302\240000\ta\t\t\n\342\210\2222\t25%\tb\n",
           " x , w , y \n \"$1.50\" , \"1,000\", a \n(2), 0.25, b \n",
           "Sales, by year;;\n\nx;w;y\n1,5;1E+03;a\n-2;0,25;b\n",
           "\"\",\"x\",\"w\",\"y\"\n\"1\",1.5,1000,\"a\"\n\"2\",-2,0.25,\"b\"\n",
           "x, in m;w, in kg;y\n1,5;1000,0;a\n-2,0;0,25;b\n",
       }) {
    INFO(std::string(file));
    const Dataset data = csv_of(file, {.label = "y"});
    check_close(data.tensors().x, Tensor({2, 2}, {1.5, 1000, -2, 0.25}));
    CHECK(data.class_names() == Cells{"a", "b"});
  }
  CHECK(notices.text().find("the header is on line 3") != std::string::npos);
  CHECK(notices.text().find("row names") != std::string::npos);
  CHECK(notices.text().find("classes of their own") == std::string::npos);

  std::string sloppy = "x,y\n1,Yes.\n1,Yes.\n9,Total\n";
  for (int row = 0; row < 30; ++row) sloppy += "1,yes\n";
  CHECK(csv_of(sloppy, {.label = "y"}).class_names().size() == 3);
  CHECK(notices.text().ends_with("classes of their own: Total, yes\n"));
}

TEST_CASE("csv: spellings of one label or column are one") {
  const Notices notices;
  const Dataset accents = csv_of("x,re\u0301ponse\n1,cafe\u0301\n2,caf\u00E9\u00A0\n3,cafz", {.label = "r\u00E9ponse"});
  CHECK(accents.class_names() == Cells{"cafz", "caf\u00E9"});
  check_values(accents.tensors().y, {1, 1, 0});
  const Dataset numbers = csv_of("x;y\n1;1.0\n1;10\n1;1\n1;+1\n1;1,0\n1;2.0\n1;1e1", {.label = "y"});
  CHECK(numbers.class_names() == Cells{"1", "2.0", "10"});
  check_values(numbers.tensors().y, {0, 2, 0, 0, 0, 1, 2});
  CHECK(notices.text().find("10 = 1e1") != std::string::npos);
  CHECK(csv_of("x,y\n1,01\n1,1\n1,9007199254740993\n1,9007199254740992", {.label = "y"}).class_names().size() == 4);
  check_values(csv_of("x,y\n1,0.0\n1,1.0", {.label = "y", .class_names = {"1", "0"}}).tensors().y, {1, 0});
  check_error([] { csv_of("x,y\n1,1", {.label = "y", .class_names = {"1", "1.0"}}); }, {"more than once"});
}

TEST_CASE("csv: a first row that may be a sample is named") {
  const auto is_named = [](const std::string& file, const CsvOptions& options = {}) {
    const Notices notices;
    csv_of(file, options);
    return notices.text().find("is taken for the header") != std::string::npos;
  };
  CHECK(is_named("A fine film\nDull\n"));
  CHECK(is_named("fine,5\ndull,1\n"));
  CHECK(is_named("fine,pos\ndull,neg\ngood,pos\n", {.label = "pos"}));
  CHECK(is_named("fine,1\ndull,0\ngood,1\n", {.label = "1"}));
  CHECK_FALSE(is_named("Text\nDull\n"));
  CHECK_FALSE(is_named("opinion,stars\ndull,1\n"));
  CHECK_FALSE(is_named("opinion\ndull\n", {.text = {"opinion"}}));
  CHECK_FALSE(is_named("opinion,mood\ndull,neg\n", {.label = "mood"}));
  CHECK(cells_of(csv_of("```csv\ntext\nDull\n```\n").tensors().x) == Cells{"Dull"});
}

TEST_CASE("csv: a file in Shift-JIS needs its encoding") {
  const std::string file = "text\n\x83\x65\x83\x58\x83\x67\x95\x5C\n";
  check_error([&] { csv_of(file); }, {"table.csv", "set encoding"});
  CHECK(cells_of(csv_of(file, {.encoding = "shift_jis"}).tensors().x) == Cells{"テスト表"});
}

TEST_CASE("csv: what is wrong or ambiguous is named, with its line") {
  struct Row {
    std::string file;
    CsvOptions options;
    std::string cause;
  };
  for (const Row& row : std::vector<Row>{
           {"", {}, "no rows"},
           {"a,b\n,\n", {}, "no rows below its header"},
           {"a,\"b, c\"\n1,2", {.label = "c"}, R"(no column "c"; its columns are: "a", "b, c")"},
           {"a,a,b\n1,2,3", {.label = "a"}, "2 columns named"},
           {"a,b\n\"x\ny\",2\n1,2,3\nz,1", {}, "line 4 has 3 cells"},
           {"y,text\np,one\ntwo\n", {.label = "y"}, "line 3 ends before the column \"text\""},
           {"a,b\n1,2\n\"3,4\n", {}, "line 3 opens a quote"},
           {"a,b\n1,2\n\"3\"x,4\n", {}, "must be doubled"},
           {"a,b\n1,2\n1,2\n1,2O\n", {}, R"(line 4 has "2O" in the column "b", which is not a number)"},
           {"a,b\n1,2\n1,\n", {}, "missing_value"},
           {"a,b\n1,1e39\n", {}, "too large"},
           {"a,b\n1,x\n2,\n", {.label = "b"}, "line 3 has no label"},
           {"a,b\n1,x\n", {.label = "b", .class_names = {"y"}}, "none of the classes y"},
           {"a;b\n1.234;2\n", {}, "set decimal"},
           {"a,b\n\"1,234\",2\n", {}, "set decimal"},
           {"a;b\n1.5;2\n1;2,5\n", {}, "mixes decimal marks"},
           {"a,b\n1,2\na,b\n3,4", {}, "line 3 repeats the header"},
           {"1,2\n3,4\n", {}, "set header to false"},
           {"Title\na,b\n1,2\n", {}, "skip_lines"},
           {"Title,\na,b\n1,2\n", {}, "skip_lines"},
           {"PK\3\4", {}, "save the sheet as CSV"},
           {std::string("a\0,\0b\0", 6), {}, "zero bytes"},
           {"a\n\xC3\xA9\xC3\xA9\n\xFF", {}, "line 3 holds bytes"},
           {"\xFF\xFEx", {}, "UTF-16"},
       }) {
    INFO(row.file);
    check_error([&] { csv_of(row.file, row.options).tensors(); }, {"table.csv", row.cause});
  }
  check_values(csv_of("a;b\n1.234;2\n", {.decimal = ','}).tensors().x, {1234, 2});
  check_values(csv_of("Title\na,b\n1.234,TRUE\n", {.skip_lines = 1}).tensors().x, {1.234, 1});
  for (const char* cell :
       {"1,2,3", "1.2.3", "0,123.5", "1e", "--1", "1)", "(1", "e5", ".", "inf", "0x10", "1 2", "$1%"}) {
    CHECK_MESSAGE(!detail::cell_number(cell, '.'), std::string(cell));
  }
}

/// A character in each encoding. Windows-1252 lacks the last.
struct Letter {
  std::string utf8;
  std::u16string utf16;
  char windows_1252;
};

TEST_CASE("csv: random tables come back from every encoding, delimiter and line end") {
  const std::vector<Letter> beyond_ascii{{"\xC3\xA9", u"\u00E9", '\xE9'},
                                         {"\xE2\x82\xAC", u"\u20AC", '\x80'},
                                         {"\xC5\xB8", u"\u0178", '\x9F'},
                                         {"\xF0\x9F\x98\x80", u"\U0001F600", '?'}};
  const auto encoded = [&](std::string_view utf8, std::int64_t encoding) {
    if (encoding < 2) return (encoding == 1 ? "\xEF\xBB\xBF" : "") + std::string(utf8);
    std::u16string units = u"\uFEFF";
    std::string bytes;
    while (!utf8.empty()) {
      const auto found =
          std::ranges::find_if(beyond_ascii, [&](const Letter& one) { return utf8.starts_with(one.utf8); });
      const Letter letter =
          found != beyond_ascii.end() ? *found : Letter{{utf8[0]}, {static_cast<char16_t>(utf8[0])}, utf8[0]};
      units += letter.utf16;
      bytes += letter.windows_1252;
      utf8.remove_prefix(letter.utf8.size());
    }
    if (encoding == 2) return bytes;
    bytes.clear();
    for (const unsigned unit : units) {
      for (const unsigned shift : {encoding == 3 ? 0U : 8U, encoding == 3 ? 8U : 0U})
        bytes += static_cast<char>(unit >> shift);
    }
    return bytes;
  };
  const Notices quiet;
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const std::int64_t encoding = random.integer(0, 5);
    const char delimiter = ",;\t|"[random.integer(0, 4)];
    const std::string line_end = Cells{"\n", "\r\n", "\r"}[random.integer(0, 3)];
    const char decimal = ".,"[random.integer(0, 2)];
    const auto written = [&](const std::string& value) {
      std::string cell;
      for (const char c : value) cell += c == '\n' ? line_end : std::string(c == '"' ? 2 : 1, c);
      const bool needs_quotes = value.find_first_of({delimiter, '"', '\n'}) != std::string::npos;
      return needs_quotes || random.uniform() < 0.2 ? '"' + cell + '"' : cell;
    };
    std::string file = random.uniform() < 0.3 ? detail::text("sep=", delimiter, line_end) : "";
    file += detail::text("text", delimiter, "number", delimiter, "label", line_end);
    Cells texts(random.integer(1, 6));
    std::vector<double> numbers;
    for (std::string& text : texts) {
      for (std::int64_t length = random.integer(0, 8); length > 0; --length) {
        text += random.uniform() < 0.2 ? beyond_ascii[random.integer(0, encoding == 2 ? 3 : 4)].utf8
                                       : std::string(1, "ab1 ,;\t|\"\n"[random.integer(0, 10)]);
      }
      std::string number =
          detail::fixed_text(numbers.emplace_back(static_cast<double>(random.integer(-9999, 9999)) / 4), 2);
      std::ranges::replace(number, '.', decimal);
      file += detail::text(written(text), delimiter, written(number), delimiter, written("c"), line_end);
    }
    if (random.uniform() < 0.5) file += detail::text(delimiter, delimiter, line_end, line_end);
    INFO("seed ", seed, ": ", file);
    const Sample all =
        csv_of(encoded(file, encoding), {.label = "label", .text = {"text"}, .numbers = {"number"}}).tensors();
    CHECK(cells_of(all.x) == texts);
    CHECK(all.more_x.at(0).values() == numbers);
  }
}

}  // namespace
}  // namespace oribi::testing
