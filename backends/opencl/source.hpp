// Writes the OpenCL program that runs some tasks in one launch.
#pragma once

#include <string>
#include <vector>

#include "hardware.hpp"
#include "task.hpp"

namespace oribi::opencl {

/// The kernel takes a buffer for each of `memories`, and then one struct of 64-bit words: their offsets, then `words`.
struct Signature {
  std::vector<BufferView> memories;
  std::vector<std::int64_t> words;
  std::int64_t groups = 0;
};

/// Every device takes this many 8-byte arguments. A buffer counts as two, with its offset.
inline constexpr std::size_t most_words = 128;

struct ProgramText {
  std::string text;
  Signature signature;
};

/// A specialized program has the tasks' numbers as constants. Any other has one task, and serves all of its shapes.
ProgramText write_source(const std::vector<const Task*>& tasks, const Hardware& hardware, bool specialized);

}  // namespace oribi::opencl
