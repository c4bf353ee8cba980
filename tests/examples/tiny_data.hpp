// Tiny data sets in the official formats. Each picture is noise with a bright band whose place gives its class.
#pragma once

#include <filesystem>
#include <string>

namespace oribi::testing {

constexpr int tiny_train_size = 100;
constexpr int tiny_test_size = 30;

void write_tiny_idx(const std::filesystem::path& folder);
/// A folder for --data, with mnist/ and cifar10/, that lasts as long as the program.
std::string tiny_data();

}  // namespace oribi::testing
