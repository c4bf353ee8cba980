// Where users write settings: ORIBI_FLAGS and ~/.oribirc.
#pragma once

#include <string>
#include <vector>

#include "settings_names.hpp"

namespace oribi::detail {

struct UserSetting {
  ParsedSetting parsed;
  std::string place;  ///< "ORIBI_FLAGS" or "FILE:LINE".
};

/// Each reader throws at the first fault, with its place.
std::vector<UserSetting> read_settings_flags(const std::string& flags);
std::vector<UserSetting> read_settings_file(const std::string& bytes, const std::string& path);

/// Those of the files, then those of ORIBI_FLAGS, without any that a later one of its name replaces.
std::vector<UserSetting> read_user_settings();

}  // namespace oribi::detail
