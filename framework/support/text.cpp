#include "oribi/detail/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iostream>
#include <mutex>

#include "oribi/detail/follower.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/mutex.hpp"
#include "oribi/detail/printable.hpp"

namespace oribi {
namespace {

struct NoticeSink {
  detail::LongMutex mutex;
  std::function<void(const std::string&)> handler;
};

NoticeSink& notice_sink() {
  return detail::lasting([] { return NoticeSink(); });
}

template <class... Arguments>
std::string chars_of(Arguments... arguments) {
  std::array<char, 400> buffer{};  // The longest double in fixed notation has 309 digits before the point.
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), arguments...).ptr};
}

}  // namespace

Error::Error(const std::string& message) : std::runtime_error(detail::printable_lines(message)) {}

void set_notice_handler(std::function<void(const std::string&)> handler) {
  const std::lock_guard lock(notice_sink().mutex);
  notice_sink().handler = std::move(handler);
}

namespace detail {

std::string number_text(double value) { return std::isnan(value) ? "nan" : chars_of(value); }
std::string number_text(float value) { return std::isnan(value) ? "nan" : chars_of(value); }

std::string fixed_text(double value, int decimals) {
  return std::isnan(value) ? "nan" : chars_of(value, std::chars_format::fixed, decimals);
}

std::string scientific_text(double value, int decimals) {
  return std::isnan(value) ? "nan" : chars_of(value, std::chars_format::scientific, decimals);
}

std::string bytes_text(std::int64_t bytes) {
  if (bytes < 1024) return text(bytes, " bytes");
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB"};
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
  return text(fixed_text(amount, 1), ' ', units[unit]);
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string out;
  for (const std::string& part : parts) {
    if (&part != parts.data()) out += separator;
    out += part;
  }
  return out;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

void check_choice(std::string_view what, std::string_view value, const std::vector<std::string>& choices) {
  if (std::ranges::find(choices, value) == choices.end()) {
    fail("unknown ", what, " '", value, "'; the choices are ", join(choices));
  }
}

void rethrow_with_context(const std::string& context) {
  try {
    throw;
  } catch (const OutOfMemoryError& error) {
    throw OutOfMemoryError(context + ": " + error.what());
  } catch (const Error& error) {
    if (typeid(error) != typeid(Error)) throw;  // A caller may be waiting for that very type.
    throw Error(context + ": " + error.what());
  }
}

void notice(const std::string& line) {
  if (is_follower()) return;
  const std::lock_guard lock(notice_sink().mutex);
  if (notice_sink().handler) {
    notice_sink().handler(printable(line));
  } else {
    std::cerr << "oribi: " + printable(line) + "\n";
  }
}

}  // namespace detail
}  // namespace oribi
