#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "oribi/export.h"

namespace oribi {

/// Every failure that oribi reports. The message names the layer, op or file, what it got and what it needed.
class ORIBI_API Error : public std::runtime_error {
 public:
  /// Controls other than line ends are spelt out, such as \x1b, so that the message is safe to print.
  explicit Error(const std::string& message);
};

/// A device, or the limit set for it, has no room for an allocation.
class ORIBI_API OutOfMemoryError : public Error {
 public:
  using Error::Error;
};

/// A notice tells of a choice made for the user, such as running a layer eagerly. By default each goes to standard
/// error as one line, with controls spelt out. An empty handler restores that.
ORIBI_API void set_notice_handler(std::function<void(const std::string&)> handler);

}  // namespace oribi
