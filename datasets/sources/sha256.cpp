#include "sources/sha256.hpp"

#include <array>
#include <bit>
#include <cstdint>

#include "support/bytes.hpp"

namespace oribi::detail {
namespace {

using HashState = std::array<std::uint32_t, 8>;
constexpr std::size_t hash_block = 64;

/// The fractions of the square roots of the first 8 primes, and of the cube roots of the first 64.
constexpr HashState initial_hash{0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A,
                                 0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19};
constexpr std::array<std::uint32_t, 64> round_constants{
    0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4, 0xAB1C5ED5,
    0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174,
    0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
    0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967,
    0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85,
    0xA2BFE8A1, 0xA81A664B, 0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
    0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
    0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2};

void hash_one_block(HashState& state, std::string_view block) {
  using std::rotr;
  std::array<std::uint32_t, 64> words{};
  for (std::size_t i = 0; i < 16; ++i) words[i] = big_endian(block, 4 * i, 4);
  for (std::size_t i = 16; i < words.size(); ++i) {
    const std::uint32_t older = words[i - 15];
    const std::uint32_t newer = words[i - 2];
    words[i] = words[i - 16] + (rotr(older, 7) ^ rotr(older, 18) ^ (older >> 3U)) + words[i - 7] +
               (rotr(newer, 17) ^ rotr(newer, 19) ^ (newer >> 10U));
  }
  HashState next = state;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto [a, b, c, d, e, f, g, h] = next;
    const std::uint32_t first =
        h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + round_constants[i] + words[i];
    const std::uint32_t second = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    next = {first + second, a, b, c, d + first, e, f, g};
  }
  for (std::size_t i = 0; i < state.size(); ++i) state[i] += next[i];
}

}  // namespace

std::string sha256(std::string_view bytes) {
  const std::size_t whole = bytes.size() - (bytes.size() % hash_block);
  std::string tail(bytes.substr(whole));
  tail += '\x80';
  while (tail.size() % hash_block != hash_block - 8) tail += '\0';
  const std::uint64_t bits = std::uint64_t{bytes.size()} * 8;
  for (int shift = 56; shift >= 0; shift -= 8) tail += static_cast<char>(bits >> shift);

  HashState state = initial_hash;
  for (const std::string_view part : {bytes.substr(0, whole), std::string_view(tail)}) {
    for (std::size_t at = 0; at < part.size(); at += hash_block) hash_one_block(state, part.substr(at, hash_block));
  }
  constexpr std::string_view digits = "0123456789abcdef";
  std::string digest;
  for (const std::uint32_t word : state) {
    for (int shift = 28; shift >= 0; shift -= 4) digest += digits[(word >> shift) & 15U];
  }
  return digest;
}

}  // namespace oribi::detail
