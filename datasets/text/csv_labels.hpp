// The classes of a CSV file's column of labels.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace oribi::detail {

/// How often each label occurs, by its `plain_name`.
using LabelCounts = std::map<std::string, std::int64_t>;

/// Its `name_key`, which here knows of decimal commas.
std::string label_key(std::string_view label, char decimal);

/// One for each key, in its shortest spelling. They are sorted by value if all are numbers, so that the labels 0 to 10
/// keep theirs, and else by code point. `notices` get spellings that were joined, and labels that look like errors.
std::vector<std::string> classes_among(const LabelCounts& spellings, char decimal, std::vector<std::string>& notices);

}  // namespace oribi::detail
