// Data sets of texts in classes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "oribi/datasets.hpp"
#include "sources/class_folders.hpp"
#include "sources/locate.hpp"

namespace oribi::detail {

/// At most `limit` of the files, which are in the order of `order_round_robin`, with their classes interleaved. `read`
/// gives the bytes behind a path, and is called from several threads.
Dataset labelled_texts(std::vector<ClassFile> files, const std::vector<std::string>& classes,
                       std::optional<std::int64_t> limit, const std::function<std::string(const std::string&)>& read,
                       const std::string& encoding = "");

/// datasets::imdb, with the archive's address and checksum as `source` has them.
datasets::Splits read_imdb(PublishedData source, const datasets::Options& options);

}  // namespace oribi::detail
