#include "confusion.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "html.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"

namespace oribi::detail {
namespace {

struct ConfusionCell {
  std::int64_t truth;
  std::int64_t predicted;
  std::int64_t count;
  double share;  ///< Of its row.
};

/// Those that are not 0, so that a thousand classes cost no more than their samples.
std::vector<ConfusionCell> confusion_cells(const ClassPredictions& predictions) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> counts;
  std::vector<double> totals(predictions.class_names.size());
  for (const ClassPrediction& prediction : predictions.all) {
    ++counts[{prediction.truth, prediction.predicted}];
    ++totals[prediction.truth];
  }
  std::vector<ConfusionCell> cells;
  cells.reserve(counts.size());
  for (const auto& [pair, count] : counts) {
    cells.push_back({pair.first, pair.second, count, static_cast<double>(count) / totals[pair.first]});
  }
  return cells;
}

/// Cut to fit beside the matrix, between UTF-8 characters.
std::string axis_label(const std::string& name) {
  constexpr int longest = 14;
  int characters = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (!is_utf8_continuation(name[at]) && ++characters > longest) return name.substr(0, at) + "…";
  }
  return name;
}

struct MatrixLayout {
  std::int64_t cell;
  std::int64_t font;
  std::int64_t margin;
  std::int64_t side;
  bool has_counts;
  bool has_labels;
  bool labels_fit_across;
};

MatrixLayout matrix_layout(const std::vector<std::string>& names) {
  const std::int64_t classes = std::ssize(names);
  const bool has_counts = classes <= 25;
  const bool has_labels = classes <= 120;
  const std::int64_t cell =
      has_counts ? std::clamp<std::int64_t>(400 / classes, 42, 90) : std::max<std::int64_t>(1000 / classes, 1);
  const std::int64_t font = std::min<std::int64_t>(cell, 12);
  std::int64_t longest = 0;
  for (const std::string& name : names) longest = std::max(longest, std::ssize(axis_label(name)));
  const std::int64_t label_width = has_labels ? std::min<std::int64_t>(longest * 2 / 3 + 1, 15) * font : 0;
  return {cell, font, label_width + 26, cell * classes, has_counts, has_labels, label_width <= cell};
}

std::string matrix_labels_svg(const std::vector<std::string>& names, const MatrixLayout& layout) {
  std::string svg =
      text(R"(<g class="tick" text-anchor="middle"><text x=")", layout.side / 2, R"(" y=")", 12 - layout.margin,
           R"x(">predicted</text><text transform="rotate(-90)" x=")x", -layout.side / 2, R"(" y=")", 12 - layout.margin,
           R"(">true</text></g><g font-size=")", layout.font, "\">");
  for (std::int64_t i = 0; layout.has_labels && i < std::ssize(names); ++i) {
    const std::int64_t middle = i * layout.cell + layout.cell / 2 + layout.font / 3;
    const std::string label = html_text(axis_label(names[i]));
    const std::string above = layout.labels_fit_across
                                  ? text(R"(y="-6" text-anchor="middle" x=")", i * layout.cell + layout.cell / 2)
                                  : text(R"x(transform="rotate(-90)" x="6" y=")x", middle);
    svg += text(R"(<text x="-6" text-anchor="end" y=")", middle, "\">", label, "</text><text ", above, "\">", label,
                "</text>\n");
  }
  return svg + "</g>";
}

std::string cell_svg(const ConfusionCell& cell, const std::vector<std::string>& names, const MatrixLayout& layout) {
  const std::int64_t x = cell.predicted * layout.cell;
  const std::int64_t y = cell.truth * layout.cell;
  // The root keeps rare confusions visible, and the cap keeps the counts legible.
  const double opacity = 0.04 + (layout.has_counts ? 0.6 : 0.96) * std::sqrt(cell.share);
  std::string svg = text("<rect class=\"", cell.truth == cell.predicted ? "right" : "wrong", R"(" x=")", x, R"(" y=")",
                         y, R"(" width=")", layout.cell, R"(" height=")", layout.cell, R"(" fill-opacity=")",
                         fixed_text(opacity, 2), "\"><title>true ", html_text(names[cell.truth]), ", predicted ",
                         html_text(names[cell.predicted]), ": ", cell.count, "</title></rect>");
  if (layout.has_counts) {
    svg += text(R"(<text class="count" text-anchor="middle" x=")", x + layout.cell / 2, R"(" y=")",
                y + layout.cell / 2 + 4, "\">", cell.count, "</text>");
  }
  return svg + "\n";
}

std::string matrix_svg(const std::vector<ConfusionCell>& cells, const std::vector<std::string>& names) {
  const MatrixLayout layout = matrix_layout(names);
  const std::int64_t whole = layout.margin + layout.side + 1;
  std::string svg = text(R"(<svg role="img" aria-label="confusion matrix" width=")", whole, R"(" viewBox=")",
                         -layout.margin, ' ', -layout.margin, ' ', whole, ' ', whole, R"("><rect class="grid" width=")",
                         layout.side, R"(" height=")", layout.side, "\"/>", matrix_labels_svg(names, layout));
  for (const ConfusionCell& cell : cells) svg += cell_svg(cell, names, layout);
  return svg + "</svg>\n";
}

std::string commonest_html(std::vector<ConfusionCell> cells, const std::vector<std::string>& names) {
  constexpr std::size_t most = 12;
  std::erase_if(cells, [](const ConfusionCell& cell) { return cell.truth == cell.predicted; });
  if (cells.empty()) return "";
  std::ranges::stable_sort(cells, std::greater(), &ConfusionCell::count);
  cells.resize(std::min(most, cells.size()));
  std::vector<std::vector<std::string>> rows{{"true", "predicted", "samples", "of that class"}};
  for (const ConfusionCell& cell : cells) {
    rows.push_back({names[cell.truth], names[cell.predicted], text(cell.count), share_text(cell.share)});
  }
  return text("<div><p>The commonest confusions</p>\n", html_table(rows, true), "</div>\n");
}

}  // namespace

std::string confusion_html(const ClassPredictions& predictions) {
  const std::vector<ConfusionCell> cells = confusion_cells(predictions);
  return text("<div class=\"beside\">\n", matrix_svg(cells, predictions.class_names),
              commonest_html(cells, predictions.class_names), "</div>\n");
}

}  // namespace oribi::detail
