#include "tokenizer.hpp"

#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"

namespace oribi::detail {
namespace {

// <cctype> would follow the locale.
bool is_ascii_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

bool is_ascii_punctuation(char c) {
  return (c >= '!' && c <= '/') || (c >= ':' && c <= '@') || (c >= '[' && c <= '`') || (c >= '{' && c <= '~');
}

}  // namespace

Tokenizer::Tokenizer(const TextVectorizationOptions& options)
    : lowers_(options.standardize.value_or("").starts_with("lower")),
      strips_punctuation_(options.standardize.value_or("").ends_with("strip_punctuation")),
      splits_(options.split.has_value()),
      splits_characters_(options.split == "character"),
      widths_(options.ngrams.widths) {}

void Tokenizer::add_words(std::string_view text) {
  const auto end_word = [&] {
    if (splits_ && joined_.size() == starts_.back()) return;
    joined_ += ' ';
    starts_.push_back(joined_.size());
  };
  for (const char c : text) {
    if (strips_punctuation_ && is_ascii_punctuation(c)) continue;
    if (splits_characters_) {
      if (!is_utf8_continuation(c)) end_word();
    } else if (splits_ && is_ascii_space(c)) {
      end_word();
      continue;
    }
    joined_ += lowers_ ? ascii_lower(c) : c;
  }
  end_word();
}

const std::vector<std::string_view>& Tokenizer::tokens_of(std::span<const std::string> sample) {
  joined_.clear();
  starts_.assign(1, 0);
  for (const std::string& text : sample) {
    if (const std::size_t valid = utf8_prefix_length(text); valid < text.size()) {
      fail("the string \"", excerpt(text), "\" is not UTF-8 at byte ", valid + 1);
    }
    add_words(text);
  }
  tokens_.clear();
  for (const std::int64_t width : widths_) {
    for (std::size_t first = 0; first + width < starts_.size(); ++first) {
      tokens_.emplace_back(&joined_[starts_[first]], starts_[first + width] - starts_[first] - 1);
    }
  }
  return tokens_;
}

}  // namespace oribi::detail
