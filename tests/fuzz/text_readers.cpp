#include <algorithm>
#include <cmath>

#include "fuzz/readers.hpp"
#include "oribi/detail/text_files.hpp"
#include "oribi/detail/utf8.hpp"
#include "oribi/layers.hpp"
#include "text/csv_table.hpp"

namespace oribi::testing {
namespace {

void read_text(std::string_view bytes) {
  const std::string text = detail::decode_text(bytes).text;
  expect(detail::is_utf8(text) && text.find('\r') == std::string::npos, "it is UTF-8 with plain line ends");
  TextVectorizationOptions options{.split = bytes.size() % 2 == 0 ? "whitespace" : "character", .ngrams = 2};
  if (bytes.size() % 3 == 0) options.standardize = options.split = "unicode";
  TextVectorization layer(options);
  layer.adapt(strings({text}));
  const std::vector<double> numbers = TextVectorization::from_config(layer.config())(strings({text})).values();
  expect(std::ranges::min(numbers) > 1, "the vocabulary has each token of the text");
}

std::vector<std::string> text_seeds() {
  return {"One two,\r\nthree", "\xEF\xBB\xBFthe \xC3\xA9t\xC3\xA9 \xF0\x9F\x98\x80", "na\xEFve \x80",
          std::string("\xFF\xFEx\0 \0\x3D\xD8\x00\xDE", 10), std::string("\xFE\xFF\0x\0\r\0y", 8)};
}

void read_csv(std::string_view bytes) {
  const bool has_label = bytes.find("label") != std::string_view::npos;
  const Dataset data = detail::parse_csv(bytes, "the input", {.label = has_label ? "label" : ""});
  const Sample all = data.tensors();
  expect(data.size() > 0 && data.size() <= std::ssize(bytes), "the file holds each row");
  if (const Tensor last = all.inputs().back(); last.dtype() != DType::string) {
    expect(std::ranges::all_of(last.values(), [](double value) { return std::isfinite(value); }), "numbers are finite");
  }
  expect(!has_label || std::ranges::max(all.y.values()) < static_cast<double>(data.class_names().size()),
         "labels are classes");
}

std::vector<std::string> csv_seeds() {
  return {"text,x,label\r\n\"a, \"\"b\"\"\r\nc\",1.5,p\r\nd,-2e3,q\r\n,,\r\n", "sep=;\na;b\n1.000,5;(3 %)\n2;4 \x80\n",
          "Title\n\tx\tlabel\n1\t$1,000.5\t10\n2\tTRUE\t9\n", "text\none, two\nthree\n"};
}

}  // namespace

std::vector<Reader> text_readers() { return {{"text", read_text, text_seeds}, {"csv", read_csv, csv_seeds}}; }

}  // namespace oribi::testing
