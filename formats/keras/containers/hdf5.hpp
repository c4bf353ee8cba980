// HDF5 files in memory. Nothing else in the project calls that library.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "containers/unpack_budget.hpp"
#include "oribi/tensor.hpp"

namespace oribi::keras::detail {

/// Paths have no leading slash, and the root's is empty.
struct Hdf5Contents {
  using Attributes = std::map<std::string, std::vector<std::string>>;

  std::map<std::string, Attributes> groups;  ///< With those of their attributes that are text.
  std::map<std::string, Tensor> arrays;      ///< As float32, float64 or int64, on the CPU.
};

/// An attribute of a group.
struct Hdf5Text {
  std::string group;
  std::string name;
  std::string text;
};

bool is_hdf5(std::string_view bytes);

/// Refuses all that would reach outside these bytes: links, external storage, virtual data sets, filter plugins.
Hdf5Contents read_hdf5(std::string_view bytes, UnpackBudget budget);

/// Undated, so that the same arrays give the same bytes.
std::string hdf5_bytes(const std::map<std::string, Tensor>& arrays, const std::vector<std::string>& groups = {},
                       const std::vector<Hdf5Text>& attributes = {});

}  // namespace oribi::keras::detail
