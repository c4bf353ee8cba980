#include "containers/zip.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>
#include <new>

#include "oribi/detail/lasting.hpp"
#include "oribi/detail/mutex.hpp"

namespace oribi::keras::detail {
namespace {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

[[noreturn]] void fail_in_zip(const Archive& zip, const char* what) {
  const char* reason = archive_error_string(zip.get());
  std::string line = reason != nullptr ? reason : "no reason given";
  std::erase(line, '\n');
  fail(what, " (", line, ")");
}

/// Headers hold local times, and a forked child would inherit the C library's lock on the time zone.
template <class Entry>
int pass_header(int (*pass)(archive*, Entry), const Archive& zip, Entry entry) {
  const std::lock_guard lock(oribi::detail::lasting([] { return oribi::detail::Mutex(); }));
  return pass(zip.get(), entry);
}

bool is_vocabulary(const std::string& name) {
  return name.ends_with("/vocabulary.txt") && !name.starts_with("__MACOSX");
}

/// Empty for an entry that lies deeper than one folder, unless it is a vocabulary.
std::string base_name(archive_entry* entry) {
  const char* path = archive_entry_pathname(entry);
  std::string name = path != nullptr ? path : "";
  std::ranges::replace(name, '\\', '/');
  if (name.starts_with("./")) name.erase(0, 2);
  if (const std::size_t assets = name.find("assets/"); assets != std::string::npos && is_vocabulary(name)) {
    return name.substr(assets);
  }
  if (std::ranges::count(name, '/') > 1 || name.starts_with("assets/")) return {};
  return name.substr(name.find('/') + 1);
}

std::string entry_contents(const Archive& zip, archive_entry* entry, const std::string& name, UnpackBudget& budget) {
  const auto declared = static_cast<std::size_t>(archive_entry_size(entry));
  budget.spend(static_cast<double>(declared), name);
  // The spare byte shows an entry that is longer than it says, and reading to its end checks its CRC.
  std::string contents(declared + 1, '\0');
  std::size_t filled = 0;
  while (filled < contents.size()) {
    const la_ssize_t count = archive_read_data(zip.get(), contents.data() + filled, contents.size() - filled);
    if (count < 0) fail_in_zip(zip, "the zip archive is damaged");
    if (count == 0) break;
    filled += count;
  }
  if (filled != declared) fail("the zip archive is damaged (", name, " does not have the length that it declares)");
  contents.pop_back();
  return contents;
}

la_ssize_t append_to_string(archive* /*zip*/, void* target, const void* bytes, std::size_t count) {
  try {
    static_cast<std::string*>(target)->append(static_cast<const char*>(bytes), count);
    return static_cast<la_ssize_t>(count);
  } catch (const std::bad_alloc&) {
    return -1;
  }
}

}  // namespace

bool is_zip(std::string_view bytes) { return bytes.starts_with("PK\3\4"); }

ZipEntries read_zip(std::string_view bytes, const std::set<std::string>& wanted, UnpackBudget budget) {
  const Archive zip(archive_read_new(), archive_read_free);
  if (!zip) throw std::bad_alloc();
  archive_read_support_format_zip_seekable(zip.get());
  archive_read_set_format_option(zip.get(), "zip", "mac-ext", nullptr);
  if (archive_read_open_memory(zip.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) {
    fail("the zip archive is cut short or damaged: it has no table of contents");
  }
  ZipEntries entries;
  archive_entry* entry = nullptr;
  for (int status = 0; (status = pass_header(archive_read_next_header, zip, &entry)) != ARCHIVE_EOF;) {
    if (status < ARCHIVE_WARN) fail_in_zip(zip, "the zip archive is damaged");
    const std::string name = base_name(entry);
    if (!wanted.contains(name) && !is_vocabulary(name)) continue;
    if (entries.contains(name)) fail("the zip archive holds ", name, " twice");
    entries[name] = entry_contents(zip, entry, name, budget);
  }
  return entries;
}

std::string zip_bytes(const ZipEntries& entries) {
  std::string bytes;
  const Archive zip(archive_write_new(), archive_write_free);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  if (!zip || !entry) throw std::bad_alloc();
  const auto check = [&](bool succeeded) {
    if (!succeeded) fail_in_zip(zip, "cannot make the zip archive");
  };
  check(archive_write_set_format_zip(zip.get()) == ARCHIVE_OK);
  check(archive_write_set_format_option(zip.get(), "zip", "compression", "store") == ARCHIVE_OK);
  check(archive_write_set_bytes_per_block(zip.get(), 0) == ARCHIVE_OK);
  check(archive_write_open(zip.get(), &bytes, nullptr, append_to_string, nullptr) == ARCHIVE_OK);
  for (const auto& [name, contents] : entries) {
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_entry_set_perm(entry.get(), 0644);
    archive_entry_set_size(entry.get(), std::ssize(contents));
    check(pass_header(archive_write_header, zip, entry.get()) == ARCHIVE_OK);
    for (std::string_view rest = contents; !rest.empty();) {
      const la_ssize_t written = archive_write_data(zip.get(), rest.data(), rest.size());
      check(written > 0);
      rest.remove_prefix(written);
    }
  }
  check(archive_write_close(zip.get()) == ARCHIVE_OK);
  return bytes;
}

}  // namespace oribi::keras::detail
