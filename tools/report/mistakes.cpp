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

std::string mistakes_html(const Verdicts& verdicts, const Dataset& data, std::int64_t most) {
  std::vector<Verdict> wrong = verdicts.all;
  std::erase_if(wrong, [](const Verdict& verdict) { return verdict.guess == verdict.truth; });
  if (wrong.empty()) return "<p>There are none.</p>\n";
  std::ranges::stable_sort(wrong, {}, &Verdict::truth_log_probability);
  wrong.resize(std::min(most, std::ssize(wrong)));

  std::string html = "<p>The samples whose true class got the least probability.</p>\n<div class=\"mistakes\">\n";
  for (const Verdict& verdict : wrong) {
    html += text("<figure>", thumbnail_html(data.get(verdict.sample).x), "<figcaption>true <b>",
                 html_text(verdicts.class_names[verdict.truth]), "</b> (",
                 share_text(std::exp(verdict.truth_log_probability)), ")<br>said <b>",
                 html_text(verdicts.class_names[verdict.guess]), "</b> (", share_text(verdict.guess_probability),
                 ")<br><small>sample ", verdict.sample, "</small></figcaption></figure>\n");
  }
  return html + "</div>\n";
}

}  // namespace oribi::detail
