// What readers of data, and programs that prepare it for a model, need beyond the public API.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "oribi/export.h"
#include "oribi/model.hpp"

namespace oribi::detail {

/// Reads a table's inputs again from these columns: an input for each text, and then one for the numbers.
using ColumnReader =
    std::function<Dataset(const std::vector<std::string>& texts, const std::vector<std::string>& numbers)>;

/// Names the columns of a table that has just been read. Without a `reader`, the user picked them.
ORIBI_API Dataset named_table(const Dataset& table, Signature names, ColumnReader reader);

/// Resizes the first input, in a way that a model can replace with its own.
ORIBI_API Dataset with_resizing(const Dataset& pictures, const PictureResizing& resizing);

/// `fit` may teach a model new preprocessing and further classes, and `train_on_batch` further classes.
enum class Purpose : std::uint8_t { predict, evaluate, train_on_batch, fit };

/// `data` in the form of the model's signature. Its own signature is then the one that the model has after training.
ORIBI_API Dataset matched_to(const Model& model, const Dataset& data, Purpose purpose);
/// For `adapt`. The layer remembers the names of the first columns that it meets, and later ones are put in that order.
ORIBI_API Dataset matched_to_layer(const Layer& layer, const Dataset& data);

}  // namespace oribi::detail
