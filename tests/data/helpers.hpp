#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "oribi/dataset.hpp"
#include "support/testing.hpp"

namespace oribi::testing {

/// An array from fixtures/images/expected.json.
Tensor expected_array(const std::string& name, DType dtype = DType::float32);
std::string picture_bytes(const std::string& name);
double largest_difference(const Tensor& a, const Tensor& b);

/// Sample i has x = {i} and y = 10 i.
Dataset numbered(std::int64_t count);
Dataset source_of(std::int64_t size, std::function<Sample(std::int64_t, const ReadContext&)> get);
Tensor noise_bytes(const Shape& shape, std::uint64_t seed);
/// Every x, read through a Loader.
Tensor read_all(const Dataset& data, const ReadContext& context = {});

/// Also makes the folders.
void put_file(const std::string& path, const std::string& bytes);
/// Relative paths, sorted; none if there is no such folder.
std::vector<std::string> files_under(const std::filesystem::path& folder);

std::string gzipped(const std::string& bytes);
std::string idx_file(const std::vector<std::uint32_t>& header, const std::string& values);
std::string tar_file(const std::vector<std::pair<std::string, std::string>>& files);

/// A fixture for tests of the published data sets: an empty cache, no ORIBI_DATA, and a mirror on this machine that
/// refuses connections, so that no test can reach the network.
struct Offline {
  Offline();

  TemporaryFolder cache;
  TemporaryFolder data;
  ScopedVariable cache_variable{"XDG_CACHE_HOME", cache.text()};
  ScopedVariable data_variable{"ORIBI_DATA", std::nullopt};
  ScopedVariable proxy_variable{"no_proxy", "*"};
  ScopedVariable mirror_variable;
};

}  // namespace oribi::testing
