#include "parts/model_source.hpp"

#include "oribi/applications.hpp"
#include "oribi/detail/sample_files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::cli {

Model open_model(const std::string& name) {
  const std::filesystem::path path = detail::path_of(name);
  if (applications::is_name(name) && !detail::is_plain_file(path)) return applications::create(name);
  if (std::error_code error; !path.has_extension() && !path.has_parent_path() && !std::filesystem::exists(path, error))
    detail::fail("cannot read ", name, ": it is no file, and none of the nets ", detail::join(applications::names()));
  return load_model(name);
}

}  // namespace oribi::cli
