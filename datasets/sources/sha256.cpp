#include "sources/sha256.hpp"

#include <array>
#include <cstdint>

#include "support/libraries.hpp"

namespace oribi::detail {

std::string sha256(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::array<unsigned char, 32> digest{};
#ifdef _WIN32
  std::int32_t (*open)(void** algorithm, const wchar_t* name, const wchar_t* provider, std::uint32_t flags) = nullptr;
  std::int32_t (*hash)(void* algorithm, void* secret, std::uint32_t, const void* in, std::uint32_t, void* out,
                       std::uint32_t) = nullptr;
  std::int32_t (*close)(void* algorithm, std::uint32_t flags) = nullptr;
  const auto library = needed_library({"bcrypt.dll"}, "check a download without BCrypt", "use Windows 10 or later");
  library.bind("BCryptOpenAlgorithmProvider", open);
  library.bind("BCryptHash", hash);
  library.bind("BCryptCloseAlgorithmProvider", close);
  void* algorithm = nullptr;
  const bool is_done = open(&algorithm, L"SHA256", nullptr, 0) == 0 &&
                       hash(algorithm, nullptr, 0, bytes.data(), bytes.size(), digest.data(), digest.size()) == 0;
  close(algorithm, 0);
#else
  unsigned char* (*hash)(const void* in, std::size_t, unsigned char* out) = nullptr;
  needed_library({"libcrypto.so.3", "libcrypto.so.4", "libcrypto.so.1.1"}, "check a download without libcrypto",
                 "install OpenSSL (apt install openssl)")
      .bind("SHA256", hash);
  const bool is_done = hash(bytes.data(), bytes.size(), digest.data()) != nullptr;
#endif
  if (!is_done) fail("the system's library cannot compute SHA-256");
  std::string hexadecimal;
  for (const unsigned byte : digest) hexadecimal += {digits[byte / 16], digits[byte % 16]};
  return hexadecimal;
}

}  // namespace oribi::detail
