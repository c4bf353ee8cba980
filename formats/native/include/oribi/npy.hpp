// NumPy's .npy files.
#pragma once

#include <string>
#include <string_view>

#include "oribi/export.h"
#include "oribi/tensor.hpp"

namespace oribi {

/// The array on the CPU, whatever its byte order, memory order or format version. Types that a tensor lacks are widened
/// without loss: float16 to float32; bool to uint8; int8, int16 and uint16 to int32; uint32 and uint64 to int64.
/// Objects, records, text and complex numbers are refused.
ORIBI_API Tensor load_npy(const std::string& path);
/// Likewise, from the bytes of such a file.
ORIBI_API Tensor decode_npy(std::string_view bytes);

/// Writes format version 1. If it fails, an older file at `path` stays whole.
ORIBI_API void save_npy(const std::string& path, const Tensor& tensor);

}  // namespace oribi
