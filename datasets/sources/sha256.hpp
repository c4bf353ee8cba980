#pragma once

#include <string>
#include <string_view>

namespace oribi::detail {

/// The SHA-256 digest as 64 lower-case hexadecimal digits, by libcrypto or Windows's BCrypt. Throws
/// datasets::UnavailableError without that library.
std::string sha256(std::string_view bytes);

}  // namespace oribi::detail
