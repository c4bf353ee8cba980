#include "html.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

constexpr std::string_view page_style = R"(
:root { color-scheme: light dark; --ink: #1d2430; --soft: #5b6675; --rule: #dde2e9; --panel: #f4f6f9; --paper: #fff;
  --train: #1f6fc4; --validation: #d2570f }
@media (prefers-color-scheme: dark) { :root { --ink: #e4e8ee; --soft: #a0aab8; --rule: #363e4a; --panel: #1f252e;
  --paper: #14181e; --train: #4d97e3; --validation: #ee8240 } }
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 1140px;
  margin: 0 auto; padding: 20px; overflow-wrap: anywhere }
h1 { margin: 8px 0 4px } h2 { margin-top: 36px; padding-bottom: 4px; border-bottom: 1px solid var(--rule) }
p, figcaption small { color: var(--soft) } summary { cursor: pointer; margin: 8px 0 }
pre { background: var(--panel); padding: 12px; border-radius: 6px; overflow-x: auto }
pre.command { white-space: pre-wrap; user-select: all }
.scroll { overflow-x: auto; max-width: 100% }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: 3px 18px 3px 0; border-bottom: 1px solid var(--rule) }
th, td:first-child { overflow-wrap: break-word }
figure { margin: 0 } svg { font-size: 12px; fill: var(--ink); max-width: 100%; height: auto }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(300px, 1fr)); gap: 20px }
.plots svg { width: 100% } .plots figcaption b { margin-right: 8px } .plots figcaption span { margin-right: 8px }
.grid { stroke: var(--rule); fill: none } .tick { fill: var(--soft) }
.train { color: var(--train) } .validation { color: var(--validation) }
.series { fill: currentColor } .series path { fill: none; stroke: currentColor; stroke-width: 2 }
.series.validation path { stroke-dasharray: 6 3 }
.beside { display: flex; flex-wrap: wrap; gap: 32px; align-items: flex-start }
.right { fill: var(--train) } .wrong { fill: var(--validation) } .count { pointer-events: none }
.mistakes { display: grid; grid-template-columns: repeat(auto-fill, minmax(124px, 1fr)); gap: 18px; font-size: 13px }
.mistakes q { display: block; overflow-wrap: anywhere }
.mistakes img { width: 112px; height: 112px; object-fit: contain; image-rendering: pixelated; display: block }
)";

}  // namespace

std::string html_text(std::string_view plain) {
  std::string html;
  for (const char c : plain) {
    const bool is_special = std::string_view("&<>\"'\r").find(c) != std::string_view::npos || c == '\0' || c == '\x1B';
    html += is_special ? text("&#", static_cast<int>(c), ';') : text(c);
  }
  return html;
}

std::string html_table(const std::vector<std::vector<std::string>>& rows, bool has_header) {
  std::string html = "<div class=\"scroll\"><table>\n";
  for (const std::vector<std::string>& row : rows) {
    const char* tag = has_header && &row == rows.data() ? "th" : "td";
    html += "<tr>";
    for (const std::string& cell : row) html += text('<', tag, '>', html_text(cell), "</", tag, '>');
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string html_section(std::string_view heading, std::string_view body_html) {
  return text("<h2>", html_text(heading), "</h2>\n", body_html);
}

std::string html_page(std::string_view title, std::string_view body_html) {
  return text(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>)",
              html_text(title), "</title>\n<style>", page_style, "</style>\n</head>\n<body>\n<h1>", html_text(title),
              "</h1>\n", body_html, "</body>\n</html>\n");
}

std::string png_data_url(std::string_view png) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string url = "data:image/png;base64,";
  for (std::size_t at = 0; at < png.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, png.size() - at);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 3; ++i) bits = (bits << 8U) | (i < count ? static_cast<std::uint8_t>(png[at + i]) : 0U);
    for (std::size_t i = 0; i < 4; ++i) url += i <= count ? digits[(bits >> (18 - 6 * i)) & 63U] : '=';
  }
  return url;
}

std::string short_number(double value) {
  if (std::isnan(value)) return "NaN";
  std::array<char, 32> buffer{};
  return {buffer.data(),
          std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, std::chars_format::general, 4).ptr};
}

std::string share_text(double share) { return std::isnan(share) ? "NaN" : fixed_text(100 * share, 1) + "%"; }

}  // namespace oribi::detail
