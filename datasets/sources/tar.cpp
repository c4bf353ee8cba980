#include "sources/tar.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>

#include "sources/gzip.hpp"
#include "support/libraries.hpp"

namespace oribi::detail {
namespace {

/// From archive.h and archive_entry.h, which are the same in all versions since 3.0.
struct Libarchive {
  static constexpr int ok = 0, end = 1, warning = -20, plain_file = 0100000;

  void* (*create)() = nullptr;
  int (*destroy)(void* reader) = nullptr;
  int (*support_tar)(void* reader) = nullptr;
  int (*open)(void* reader, const void* bytes, std::size_t count) = nullptr;
  int (*next_header)(void* reader, void** entry) = nullptr;
  std::int64_t (*header_position)(void* reader) = nullptr;
  std::ptrdiff_t (*read)(void* reader, void* into, std::size_t count) = nullptr;
  const char* (*path)(void* entry) = nullptr;
  const char* (*hard_link)(void* entry) = nullptr;
  std::uint16_t (*type)(void* entry) = nullptr;
  std::int64_t (*size)(void* entry) = nullptr;

  Libarchive() {
    // archiveint.dll is the copy that comes with Windows.
    const backend::SharedLibrary library =
        needed_library({backend::library_name("libarchive.so.13", "archiveint.dll"),
                        backend::library_name("libarchive.so", "archive.dll")},
                       "read a tar archive without libarchive",
                       "install it (apt install libarchive-dev), or unpack the archive where it lies");
    library.bind("archive_read_new", create);
    library.bind("archive_read_free", destroy);
    library.bind("archive_read_support_format_tar", support_tar);
    library.bind("archive_read_open_memory", open);
    library.bind("archive_read_next_header", next_header);
    library.bind("archive_read_header_position", header_position);
    library.bind("archive_read_data", read);
    library.bind("archive_entry_pathname", path);
    library.bind("archive_entry_hardlink", hard_link);
    library.bind("archive_entry_filetype", type);
    library.bind("archive_entry_size", size);
  }
};

}  // namespace

void for_each_tar_file(std::string_view archive, const std::function<void(const std::string&, std::string)>& visit) {
  const Libarchive api;
  const std::string tar = gunzip(archive);  // libarchive would not verify gzip's checksum.
  const std::unique_ptr<void, int (*)(void*)> reader(api.create(), api.destroy);
  if (!reader) throw std::bad_alloc();
  api.support_tar(reader.get());
  if (api.open(reader.get(), tar.data(), tar.size()) != Libarchive::ok) fail("it is not a tar archive, or is damaged");
  const auto check = [](bool holds) {
    if (!holds) fail("the tar archive is truncated or damaged");
  };
  std::int64_t left = std::ssize(tar);  // So that sparse files cannot take more memory than the archive.
  void* entry = nullptr;
  for (int status = 0; (status = api.next_header(reader.get(), &entry)) != Libarchive::end;) {
    check(status == Libarchive::ok || status == Libarchive::warning);
    if (api.type(entry) != Libarchive::plain_file || api.hard_link(entry) != nullptr || api.path(entry) == nullptr)
      continue;
    check(api.size(entry) >= 0 && (left -= api.size(entry)) >= 0);
    std::string contents(api.size(entry), '\0');
    check(api.read(reader.get(), contents.data(), contents.size()) == std::ssize(contents));
    visit(api.path(entry), std::move(contents));
  }
  // libarchive takes a cut between two files for the end, which is really a block of zeros.
  check(api.header_position(reader.get()) < std::ssize(tar));
}

std::map<std::string, std::string> read_tar(std::string_view archive, const std::vector<std::string>& names) {
  std::map<std::string, std::string> files;
  for_each_tar_file(archive, [&](const std::string& path, std::string contents) {
    const std::string name = path.substr(path.rfind('/') + 1);
    if (std::ranges::count(names, name) > 0) files[name] = std::move(contents);
  });
  for (const std::string& name : names) {
    if (!files.contains(name)) fail("the archive holds no ", name);
  }
  return files;
}

}  // namespace oribi::detail
