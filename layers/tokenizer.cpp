#include "tokenizer.hpp"

#include <algorithm>
#include <atomic>

#include "oribi/detail/characters.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/unicode.hpp"
#include "oribi/detail/utf8.hpp"

namespace oribi::detail {
namespace {

/// Two texts that look the same then give different tokens, as they do in Keras.
void tell_of_look_alike(char32_t c) {
  const bool is_accent = c >= 0x300 && c < 0x370;
  static std::atomic_flag has_told;
  if ((!is_accent && !is_white_space(c)) || has_told.test_and_set()) return;
  notice(text("a text has ", is_accent ? "accents as separate characters" : "spaces that are not ASCII's",
              ", which Keras's rules ",
              "take for parts of words; a TextVectorization whose standardize and split are \"unicode\" does not"));
}

bool is_ascii_alphanumeric(char c) {
  return (c >= '0' && c <= '9') || (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z');
}

}  // namespace

Tokenizer::Tokenizer(const TextVectorizationOptions& options)
    : folds_(options.standardize == "unicode"),
      lowers_(folds_ || options.standardize.value_or("").starts_with("lower")),
      strips_punctuation_(folds_ || options.standardize.value_or("").ends_with("strip_punctuation")),
      widths_(options.ngrams.widths) {
  if (options.split == "whitespace") split_ = Split::whitespace;
  if (options.split == "character") split_ = Split::character;
  if (options.split == "unicode") split_ = Split::unicode;
}

bool Tokenizer::is_dropped(char32_t c) const {
  if (c < 0x80) return strips_punctuation_ && is_punctuation(c);
  constexpr char32_t dot_above = 0x307;  // What folding leaves of a Turkish capital I.
  constexpr char32_t emoji_style = 0xFE0F;
  constexpr char32_t zero_width_joiner = 0x200D;
  return folds_ &&
         (is_punctuation(c) || is_invisible(c) || c == dot_above || c == emoji_style || c == zero_width_joiner);
}

bool Tokenizer::separates(char32_t c) const {
  if (split_ == Split::unicode) return is_white_space(c) || c == zero_width_space;
  return split_ == Split::whitespace && c < 0x80 && is_white_space(c);
}

bool Tokenizer::stands_alone(char32_t c) const {
  return split_ == Split::character || (split_ == Split::unicode && (is_unspaced(c) || is_emoji(c)));
}

void Tokenizer::add_words(std::string_view text) {
  const auto end_word = [&] {
    if (split_ != Split::none && joined_.size() == starts_.back()) return;
    joined_ += ' ';
    starts_.push_back(joined_.size());
  };
  while (!text.empty()) {
    // Most of a text, which needs none of the questions below.
    if (split_ != Split::character && is_ascii_alphanumeric(text.front())) {
      const auto run = std::ranges::find_if_not(text, is_ascii_alphanumeric) - text.begin();
      joined_ += text.substr(0, run);
      text.remove_prefix(run);
      continue;
    }
    const bool is_ascii = static_cast<unsigned char>(text.front()) < 0x80;
    const std::string_view character = is_ascii ? text.substr(0, 1) : first_character(text);
    const char32_t code = is_ascii ? text.front() : first_code_point(character);
    text.remove_prefix(character.size());
    if (!is_ascii && !folds_ && split_ == Split::whitespace) tell_of_look_alike(code);
    if (is_dropped(code)) continue;
    const bool is_gap = separates(code);
    const bool is_word = stands_alone(code);
    if (is_gap || is_word) end_word();
    if (is_gap) continue;
    joined_ += character;
    if (is_word) end_word();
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
    if (folds_ && std::ranges::any_of(text, [](unsigned char byte) { return byte >= 0x80; })) {
      add_words(nfkc_folded(text));
    } else {
      add_words(text);
    }
  }
  if (lowers_) joined_ = ascii_lower(std::move(joined_));
  tokens_.clear();
  for (const std::int64_t width : widths_) {
    for (std::size_t first = 0; first + width < starts_.size(); ++first) {
      tokens_.emplace_back(&joined_[starts_[first]], starts_[first + width] - starts_[first] - 1);
    }
  }
  return tokens_;
}

}  // namespace oribi::detail
