// Transforms made from functions, as all the built-in ones are.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "oribi/dataset.hpp"

namespace oribi::detail {

using Statistics = std::map<std::string, Tensor>;

/// Acts in training only, and is not saved.
Transform random_transform(std::string name, std::function<Tensor(const Tensor&, Random&)> function);
/// Always acts the same way, and is saved as its name, config and statistics.
Transform fixed_transform(std::string name, Config config, std::function<Tensor(const Tensor&)> function,
                          Statistics statistics = {});
/// Always acts, in training at random, and is saved.
Transform mixed_transform(std::string name, Config config, std::function<Tensor(const Tensor&, Random*)> function);
/// `Dataset::augment` replaces it with what `fit` makes from the data set, which is not empty.
Transform unfitted_transform(std::string name, std::function<Transform(const Dataset&)> fit);

/// Throws unless low <= value <= high. `what` is such as "rotate: degrees".
void check_between(std::string_view what, double value, double low, double high);

/// A saved statistic, as float32 on the CPU. Throws if it is missing, of another type or not finite.
Tensor statistic(const Statistics& statistics, const std::string& key, std::string_view transform);

/// The fitted transforms, from what was saved.
Transform normalization_from(const std::string& name, const std::string& per, const Statistics& statistics);
Transform whitening_from(const Statistics& statistics);

}  // namespace oribi::detail
