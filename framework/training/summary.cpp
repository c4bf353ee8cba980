#include <algorithm>
#include <array>
#include <iostream>

#include "oribi/detail/text.hpp"
#include "training/model_state.hpp"

namespace oribi {
namespace {

std::string with_thousands(std::int64_t count) {
  std::string digits = std::to_string(count);
  for (auto place = std::ssize(digits) - 3; place > 0; place -= 3) digits.insert(place, 1, ',');
  return digits;
}

std::string parameter_line(const char* label, const std::vector<Tensor>& weights) {
  std::int64_t count = 0;
  std::int64_t bytes = 0;
  for (const Tensor& weight : weights) {
    count += weight.size();
    bytes += weight.byte_size();
  }
  return detail::text(label, " params: ", with_thousands(count), " (", detail::bytes_text(bytes), ")\n");
}

std::size_t characters_in(const std::string& utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; });
}

}  // namespace

void Model::summary() const { summary(std::cout); }

void Model::summary(std::ostream& stream) const {
  std::vector<std::array<std::string, 3>> rows{{"Layer (type)", "Output shape", "Param #"}};
  for (std::size_t i = 0; i < layers().size(); ++i) {
    const Layer& layer = *layers()[i];
    rows.push_back({detail::text(layer.name(), " (", layer.type(), ")"),
                    model_->input ? model_->outputs[i].shape.insert(0, any_size).to_string() : "?",
                    layer.built() ? with_thousands(layer.count_params()) : "not built"});
  }
  std::array<std::size_t, 3> widths{};
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], characters_in(row[i]));
  }
  const std::string rule = std::string(widths[0] + widths[1] + widths[2] + 6, '-') + "\n";
  std::string table = detail::text("Model: \"", name(), "\"\n", rule);
  for (const auto& row : rows) {
    const auto gap = [&](std::size_t i) { return std::string(widths[i] - characters_in(row[i]), ' '); };
    table += detail::text(row[0], gap(0), "   ", row[1], gap(1), "   ", gap(2), row[2], '\n',
                          &row == rows.data() ? rule : "");
  }
  stream << table << rule << parameter_line("Total", weights()) << parameter_line("Trainable", trainable_weights())
         << parameter_line("Non-trainable", non_trainable_weights()) << std::flush;
}

}  // namespace oribi
