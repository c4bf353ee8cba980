#include "mistakes.hpp"

#include <algorithm>
#include <cmath>

#include "html.hpp"
#include "oribi/augmentation.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"
#include "oribi/images.hpp"

namespace oribi::detail {
namespace {

std::string thumbnail_html(const Tensor& x) {
  if (x.dtype() == DType::string) {
    return x.size() == 1 ? "<q>" + html_text(excerpt(*x.data<std::string>(), 160)) + "</q>" : "";
  }
  const bool is_picture = x.size() > 0 && (x.rank() == 2 || (x.rank() == 3 && x.shape()[2] <= 4));
  if (!is_picture) return "";
  constexpr std::int64_t longest_side = 224;
  const std::int64_t factor = (std::max(x.shape()[0], x.shape()[1]) + longest_side - 1) / longest_side;
  const Tensor small = factor > 1 ? augment::downsample(factor).rule().apply(x, nullptr) : x;
  return text(R"(<img alt="the sample" src=")", png_data_url(encode_png(small)), "\">");
}

}  // namespace

std::string mistakes_html(const ClassPredictions& predictions, const Dataset& data, std::int64_t most) {
  std::vector<ClassPrediction> wrong = predictions.all;
  std::erase_if(wrong, [](const ClassPrediction& prediction) { return prediction.predicted == prediction.truth; });
  if (wrong.empty()) return "<p>There are none.</p>\n";
  std::ranges::stable_sort(wrong, {}, &ClassPrediction::truth_log_probability);
  wrong.resize(std::min(most, std::ssize(wrong)));

  std::string html =
      "<p>The samples whose true class got the least probability. Their numbers count in the validation data, from "
      "0.</p>\n<div class=\"mistakes\">\n";
  for (const ClassPrediction& prediction : wrong) {
    const Sample sample = data.get(prediction.sample);
    html += text("<figure>", sample.more_x.empty() ? thumbnail_html(sample.x) : "", "<figcaption>true <b>",
                 html_text(predictions.class_names[prediction.truth]), "</b> (",
                 share_text(std::exp(prediction.truth_log_probability)), ")<br>said <b>",
                 html_text(predictions.class_names[prediction.predicted]), "</b> (",
                 share_text(prediction.predicted_probability), ")<br><small>sample ", prediction.sample,
                 "</small></figcaption></figure>\n");
  }
  return html + "</div>\n";
}

}  // namespace oribi::detail
