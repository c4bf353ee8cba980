// What readers of data need beyond the public API.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "oribi/dataset.hpp"
#include "oribi/export.h"

namespace oribi::detail {

/// Reads a table's inputs again from these columns: an input for each text, and then one for the numbers.
using ColumnReader =
    std::function<Dataset(const std::vector<std::string>& texts, const std::vector<std::string>& numbers)>;

/// Names the columns of a table that has just been read. Without a `reader`, the user picked them.
ORIBI_API Dataset named_table(const Dataset& table, Signature names, ColumnReader reader);

/// Resizes the first input, in a way that a model can replace with its own.
ORIBI_API Dataset with_resizing(const Dataset& pictures, const PictureResizing& resizing);

}  // namespace oribi::detail
