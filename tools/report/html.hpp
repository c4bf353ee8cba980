// Pieces of HTML. Parameters are plain text unless their names end in "_html".
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace oribi::detail {

/// Safe between tags and inside quoted attributes.
std::string html_text(std::string_view plain);
/// The first row is the header if `has_header`.
std::string html_table(const std::vector<std::vector<std::string>>& rows, bool has_header);
std::string html_section(std::string_view heading, std::string_view body_html);
std::string html_page(std::string_view title, std::string_view body_html);
/// For an `src` attribute.
std::string png_data_url(std::string_view png);

/// Four significant digits.
std::string short_number(double value);
std::string share_text(double share);

}  // namespace oribi::detail
