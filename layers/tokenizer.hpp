// Cutting text into tokens, as TensorFlow's string ops do for Keras, or by Unicode's rules.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "oribi/layers.hpp"

namespace oribi::detail {

class Tokenizer {
 public:
  explicit Tokenizer(const TextVectorizationOptions& options);

  /// The tokens of one sample, which last until the next call. Throws if a string is not UTF-8.
  const std::vector<std::string_view>& tokens_of(std::span<const std::string> sample);

 private:
  enum class Split : std::uint8_t { none, whitespace, character, unicode };

  bool is_dropped(char32_t c) const;
  bool separates(char32_t c) const;
  bool stands_alone(char32_t c) const;
  void add_words(std::string_view text);

  bool folds_, lowers_, strips_punctuation_;
  Split split_ = Split::none;
  std::vector<std::int64_t> widths_;
  std::string joined_;               ///< The words, each followed by a space, so that an n-gram is a part of it.
  std::vector<std::size_t> starts_;  ///< Of each word there, and then its end.
  std::vector<std::string_view> tokens_;
};

}  // namespace oribi::detail
