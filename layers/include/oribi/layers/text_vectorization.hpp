#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "oribi/dataset.hpp"
#include "oribi/detail/builtin_layer.hpp"
#include "oribi/detail/text_encoder.hpp"
#include "oribi/export.h"

namespace oribi {

namespace detail {
struct Vocabulary;
}

/// How many neighbouring words make a token: `2` for one word and for two, `{2, 3}` for just those widths.
struct ORIBI_API Ngrams {
  std::vector<std::int64_t> widths;

  Ngrams(std::int64_t up_to);
  Ngrams(std::initializer_list<std::int64_t> list) : widths(list) {}
  Ngrams(std::vector<std::int64_t> list) : widths(std::move(list)) {}
};

struct TextVectorizationOptions {
  std::optional<std::int64_t> max_tokens{};  ///< Counting "[UNK]" and, in "int" mode, the padding "".
  /// Or "lower", "strip_punctuation" or std::nullopt. As in Keras, these change ASCII characters only.
  /// "unicode", which Keras lacks, folds the case and the normal form, and strips punctuation, in any script.
  std::optional<std::string> standardize = "lower_and_strip_punctuation";
  /// Or "character"; with std::nullopt each string is one word. "unicode", which Keras lacks, splits at any kind of
  /// space, and by character where a script has none, as Chinese, Japanese and Thai.
  std::optional<std::string> split = "whitespace";
  Ngrams ngrams = 1;
  std::string output_mode = "int";  ///< Or "multi_hot", "count" or "tf_idf", which give one value for each token.
  std::optional<std::int64_t> output_sequence_length{};  ///< In "int" mode. By default that of the longest text.
  bool pad_to_max_tokens = false;                        ///< In the other modes.
  std::vector<std::string> vocabulary{};                 ///< In place of `adapt`.
  std::vector<double> idf_weights{};                     ///< One for each of those, in "tf_idf" mode.
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Turns a batch of UTF-8 strings, shaped (N) or (N, 1), into token numbers or counts. It must read a model's input
/// directly. Copies share the vocabulary, which is saved with the model.
class ORIBI_API TextVectorization : public detail::BuiltinLayer, public detail::TextEncoder {
 public:
  explicit TextVectorization(TextVectorizationOptions options = {});
  static TextVectorization from_config(const Config& config);
  Config config() const override;

  /// Takes the most frequent tokens of these strings, or of a data set's first input that holds strings.
  void adapt(const Tensor& x);
  void adapt(const Dataset& data);
  /// `tokens` may start with the special ones, as those of `get_vocabulary` do.
  void set_vocabulary(const std::vector<std::string>& tokens, const std::vector<double>& idf_weights = {}) override;
  /// A token's place in it is its number.
  std::vector<std::string> get_vocabulary(bool include_special_tokens = true) const;
  std::int64_t vocabulary_size() const;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Tensor encode(const Tensor& batch) const override;
  std::int64_t encoded_length() const override;
  DType encoded_dtype() const override;
  void replace_vocabulary(std::vector<std::string> tokens, std::vector<double> idf_weights);

  TextVectorizationOptions options_;
  std::shared_ptr<detail::Vocabulary> vocabulary_;
};

}  // namespace oribi
