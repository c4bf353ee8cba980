#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <string_view>
#include <tuple>
#include <unordered_map>

#include "option_config.hpp"
#include "oribi/detail/checks.hpp"
#include "oribi/detail/utf8.hpp"
#include "oribi/layers.hpp"
#include "oribi/settings.hpp"
#include "tokenizer.hpp"

namespace oribi {

struct detail::Vocabulary {
  std::vector<std::string> tokens;                             ///< The special ones first.
  std::unordered_map<std::string_view, std::int64_t> numbers;  ///< Of the others. The keys lie in `tokens`.
  std::vector<double> idf_weights;
  bool is_set = false;
};

namespace {

using detail::fail;

constexpr const char* unknown_token = "[UNK]";
constexpr std::int64_t widest_ngram = 1000;

std::vector<std::string> special_tokens(const TextVectorizationOptions& options) {
  std::vector<std::string> tokens{unknown_token};
  if (options.output_mode == "int") tokens.insert(tokens.begin(), "");
  return tokens;
}

void check_ngram_width(std::int64_t width) {
  if (width < 1 || width > widest_ngram) {
    fail("TextVectorization: ngrams must be from 1 to ", widest_ngram, ", not ", width);
  }
}

/// Calls `use(row, tokens)` for each sample of a batch.
template <class Function>
void for_each_text(const TextVectorizationOptions& options, const Tensor& batch, const Function& use) {
  if (batch.dtype() != DType::string) fail("takes strings, but got ", batch.dtype());
  const Shape& shape = batch.shape();
  const std::int64_t width = shape.rank() == 2 ? shape[1] : 1;
  if (shape.rank() == 0 || shape.rank() > 2 || (options.split && width != 1)) {
    fail("takes strings of shape (N) or (N, ", options.split ? "1" : "words", "), but got ", shape);
  }
  detail::Tokenizer tokenizer(options);
  const std::span all(batch.data<const std::string>(), batch.size());
  for (std::int64_t row = 0; row < shape[0]; ++row) use(row, tokenizer.tokens_of(all.subspan(row * width, width)));
}

struct TokenTally {
  std::int64_t uses = 0;
  std::int64_t documents = 0;
  std::int64_t last_document = -1;
};

Tensor text_among(const std::vector<Tensor>& inputs) {
  const auto found = std::ranges::find(inputs, DType::string, &Tensor::dtype);
  return found == inputs.end() ? inputs.front() : *found;
}

/// What stands for the weight of an unknown token, which has no frequency.
double mean_weight(const std::vector<double>& weights) {
  return std::accumulate(weights.begin(), weights.end(), 0.0) / std::max(1.0, static_cast<double>(weights.size()));
}

}  // namespace

Ngrams::Ngrams(std::int64_t up_to) {
  check_ngram_width(up_to);
  widths.resize(up_to);
  std::iota(widths.begin(), widths.end(), 1);
}

void TextVectorization::prepare() {
  if (options_.max_tokens) detail::checked_count("TextVectorization: max_tokens", *options_.max_tokens, 2);
  if (options_.ngrams.widths.empty()) fail("TextVectorization: ngrams needs at least one width");
  std::ranges::for_each(options_.ngrams.widths, check_ngram_width);
  if (options_.output_sequence_length && options_.output_mode != "int") {
    fail("TextVectorization: output_sequence_length needs the output_mode \"int\"");
  }
  if (options_.pad_to_max_tokens && !options_.max_tokens) fail("TextVectorization: pad_to_max_tokens needs max_tokens");
  vocabulary_ = std::make_shared<detail::Vocabulary>();
  vocabulary_->tokens = special_tokens(options_);
  if (options_.vocabulary.empty() && options_.idf_weights.empty()) return;
  set_vocabulary(std::exchange(options_.vocabulary, {}), std::exchange(options_.idf_weights, {}));
}

Config TextVectorization::tokens_config() const {
  return vocabulary_->is_set ? detail::list_config(vocabulary_->tokens) : Config();
}

Config TextVectorization::weights_config() const {
  return vocabulary_->idf_weights.empty() ? Config() : detail::list_config(vocabulary_->idf_weights);
}

void TextVectorization::adapt(const Tensor& x) { adapt(Dataset(x).prefetch(0)); }

void TextVectorization::adapt(const Dataset& data) {
  if (data.size() == 0) fail(name(), ": cannot adapt to no samples");
  std::unordered_map<std::string, TokenTally> tallies;
  std::int64_t document = 0;
  const auto count = [&](std::int64_t /*row*/, const std::vector<std::string_view>& tokens) {
    for (const std::string_view token : tokens) {
      TokenTally& tally = tallies[std::string(token)];
      ++tally.uses;
      if (std::exchange(tally.last_document, document) != document) ++tally.documents;
    }
    ++document;
  };
  try {
    for (const Sample& batch : data.batch(256)) for_each_text(options_, text_among(batch.inputs()), count);
  } catch (const Error&) {
    detail::rethrow_with_context(detail::text(name(), ": adapt stopped at sample ", document));
  }
  tallies.erase("");
  tallies.erase(unknown_token);
  if (tallies.empty()) fail(name(), ": cannot adapt to texts that hold no token");

  // Keras's order: the most used first, and among those the last in byte order.
  std::vector<std::tuple<std::int64_t, std::string_view, std::int64_t>> ranked;
  ranked.reserve(tallies.size());
  for (const auto& [token, tally] : tallies) ranked.emplace_back(tally.uses, token, tally.documents);
  std::ranges::sort(ranked, std::greater());
  std::vector<std::string> tokens = special_tokens(options_);
  std::vector<double> weights;
  for (const auto& [uses, token, documents] : ranked) {
    if (options_.max_tokens == std::ssize(tokens)) break;
    tokens.emplace_back(token);
    if (options_.output_mode != "tf_idf") continue;
    weights.push_back(std::log(1 + static_cast<double>(document) / static_cast<double>(1 + documents)));
  }
  if (!weights.empty()) weights.insert(weights.begin(), mean_weight(weights));
  replace_vocabulary(std::move(tokens), std::move(weights));
}

void TextVectorization::set_vocabulary(const std::vector<std::string>& tokens, const std::vector<double>& idf_weights) {
  if (tokens.empty()) fail(name(), ": the vocabulary is empty");
  if (options_.output_mode != "tf_idf") {
    if (!idf_weights.empty()) fail(name(), ": idf_weights need the output_mode \"tf_idf\"");
  } else if (idf_weights.size() != tokens.size()) {
    fail(name(), ": there are ", tokens.size(), " tokens, but ", idf_weights.size(), " idf_weights");
  }
  for (const double weight : idf_weights) {
    if (!std::isfinite(weight)) fail(name(), ": idf_weights must be finite, but one is ", weight);
  }
  std::vector<std::string> all = special_tokens(options_);
  std::vector<double> weights = idf_weights;
  if (std::ranges::mismatch(all, tokens).in1 == all.end()) {
    all.clear();
  } else if (!weights.empty()) {
    weights.insert(weights.begin(), mean_weight(weights));
  }
  all.insert(all.end(), tokens.begin(), tokens.end());
  replace_vocabulary(std::move(all), std::move(weights));
}

void TextVectorization::replace_vocabulary(std::vector<std::string> tokens, std::vector<double> idf_weights) {
  const std::int64_t size = std::ssize(tokens);
  if (size > options_.max_tokens.value_or(size)) {
    fail(name(), ": the vocabulary has ", size, " tokens with the special ones, but max_tokens is ",
         *options_.max_tokens);
  }
  const bool sets_width = options_.output_mode != "int" && !options_.pad_to_max_tokens;
  if (sets_width && built() && vocabulary_->is_set && size != vocabulary_size()) {
    fail(name(), ": it is in use with ", vocabulary_size(), " tokens, and cannot change to ", size,
         " without pad_to_max_tokens");
  }
  detail::Vocabulary made{std::move(tokens), {}, std::move(idf_weights), true};
  for (auto number = std::ssize(special_tokens(options_)); number < size; ++number) {
    const std::string& token = made.tokens[number];
    if (token.empty()) fail(name(), ": the vocabulary holds an empty token, which stands for padding");
    if (!detail::is_utf8(token)) fail(name(), ": the token \"", detail::excerpt(token), "\" is not UTF-8");
    if (!made.numbers.emplace(token, number).second) {
      fail(name(), ": the vocabulary holds \"", detail::excerpt(token), "\" twice");
    }
  }
  *vocabulary_ = std::move(made);
}

std::vector<std::string> TextVectorization::get_vocabulary(bool include_special_tokens) const {
  const std::vector<std::string>& tokens = vocabulary_->tokens;
  return {tokens.begin() + (include_special_tokens ? 0 : std::ssize(special_tokens(options_))), tokens.end()};
}

std::int64_t TextVectorization::vocabulary_size() const { return std::ssize(vocabulary_->tokens); }

std::int64_t TextVectorization::encoded_length() const {
  if (options_.output_mode == "int") return options_.output_sequence_length.value_or(any_size);
  if (options_.pad_to_max_tokens) return *options_.max_tokens;
  if (!vocabulary_->is_set) fail(name(), " has one output for each token: call adapt first, or set pad_to_max_tokens");
  return vocabulary_size();
}

DType TextVectorization::encoded_dtype() const {
  if (options_.output_mode == "int") return DType::int64;
  return settings().floatx;
}

Tensor TextVectorization::encode(const Tensor& batch) const {
  const detail::Vocabulary& known = *vocabulary_;
  if (!known.is_set) fail("it has no vocabulary yet: call adapt or set_vocabulary");
  const bool is_sequence = options_.output_mode == "int";
  const std::int64_t unknown = is_sequence ? 1 : 0;
  const auto number_of = [&](std::string_view token) {
    const auto found = known.numbers.find(token);
    return found == known.numbers.end() ? unknown : found->second;
  };

  std::int64_t length = encoded_length();
  if (length == any_size) {
    length = 0;
    for_each_text(options_, batch, [&](std::int64_t /*row*/, const auto& tokens) {
      length = std::max<std::int64_t>(length, tokens.size());
    });
  }
  const Shape shape{batch.rank() == 0 ? 0 : batch.shape()[0], length};
  if (is_sequence) {
    const Tensor numbers = zeros(shape, DType::int64);
    for_each_text(options_, batch, [&](std::int64_t row, const auto& tokens) {
      std::int64_t* out = numbers.data<std::int64_t>() + row * length;
      for (std::int64_t i = 0; i < std::min<std::int64_t>(length, tokens.size()); ++i) {
        if (!tokens[i].empty()) out[i] = number_of(tokens[i]);
      }
    });
    return numbers;
  }

  const Tensor values = zeros(shape, encoded_dtype());
  const bool counts = options_.output_mode != "multi_hot";
  for_each_text(options_, batch, [&](std::int64_t row, const auto& tokens) {
    std::unordered_map<std::int64_t, double> uses;
    for (const std::string_view token : tokens) {
      if (!token.empty()) ++uses[number_of(token)];
    }
    for (const auto& [number, count] : uses) {
      const double value = (counts ? count : 1) * (known.idf_weights.empty() ? 1 : known.idf_weights[number]);
      if (values.dtype() == DType::float64) {
        values.data<double>()[row * length + number] = value;
      } else {
        values.data<float>()[row * length + number] = static_cast<float>(value);
      }
    }
  });
  return values;
}

Tensor TextVectorization::call(const Tensor& x, bool /*training*/) { return encode(x); }

}  // namespace oribi
