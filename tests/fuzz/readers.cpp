#include "fuzz/readers.hpp"

#include <filesystem>
#include <set>
#include <stdexcept>

#include "oribi/detail/files.hpp"
#include "oribi/error.hpp"
#include "support/testing.hpp"

namespace oribi::testing {

std::vector<Reader> all_readers() {
  std::vector<Reader> readers = data_readers();
  for (const Reader& reader : text_readers()) readers.push_back(reader);
  for (const Reader& reader : model_readers()) readers.push_back(reader);
  return readers;
}

bool accepts(const Reader& reader, std::string_view bytes) {
  try {
    reader.read(bytes);
  } catch (const OutOfMemoryError& error) {
    throw std::logic_error(std::string("a declared size was trusted: ") + error.what());
  } catch (const Error&) {
    return false;
  }
  return true;
}

void expect(bool condition, const char* what) {
  if (!condition) throw std::logic_error(std::string("expected that ") + what);
}

std::vector<std::string> fixture_files(const std::string& folder, std::string_view ending) {
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(fixture(folder))) {
    if (detail::path_text(entry.path()).ends_with(ending)) paths.insert(detail::path_text(entry.path()));
  }
  std::vector<std::string> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back(detail::read_file(path));
  return files;
}

}  // namespace oribi::testing
