#include "oribi/detail/files.hpp"

#include <atomic>
#include <cerrno>
#include <charconv>
#include <map>
#include <mutex>
#include <system_error>
#include <utility>
#include <vector>

#include "file_calls.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/mutex.hpp"
#include "oribi/detail/process.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view temporary_mark = ".partial-";

/// Temporary files are named PREFIX + "PROCESS-COUNTER".
std::string temporary_prefix(const fs::path& path) { return text('.', path_text(path.filename()), temporary_mark); }

/// The names of those in a folder. Listing a large one serves many saves, or filling it would take quadratic time.
std::vector<std::string> temporary_files_in(const fs::path& folder) {
  struct Listing {
    std::vector<std::string> names;
    std::int64_t credit = 0;  ///< Entries that were listed, less a share for each save since.
  };
  constexpr std::int64_t entries_a_save = 16;
  const std::lock_guard lock(lasting([] { return Mutex(); }));
  auto& listings = lasting([] { return std::map<fs::path, Listing>(); });
  Listing& listing = listings[folder];
  if (listing.credit == 0) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      ++listing.credit;
      std::string name = path_text(entry.path().filename());
      if (name.find(temporary_mark) != std::string::npos) listing.names.push_back(std::move(name));
    }
  }
  std::vector<std::string> names = listing.names;
  listing.credit -= entries_a_save;
  if (listing.credit <= 0) listings.erase(folder);
  return names;
}

/// Removes what writers of `path` left behind when they were killed.
void remove_orphans(const fs::path& path) {
  const std::string prefix = temporary_prefix(path);
  for (const std::string& name : temporary_files_in(folder_of(path))) {
    if (!name.starts_with(prefix)) continue;
    int writer = 0;
    std::from_chars(name.data() + prefix.size(), name.data() + name.size(), writer);
    std::error_code ignored;
    if (writer > 0 && process_has_ended(writer)) fs::remove(folder_of(path) / path_of(name), ignored);
  }
}

void check_not_read_only(const fs::path& path) {
  if (is_read_only(path)) fail("cannot write ", path_text(path), ": it is read-only");
}

}  // namespace

std::string read_file(const fs::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(open_stream(path, "rb"), std::fclose);
  if (!file) fail("cannot read ", path_text(path), ": ", system_reason());
  std::error_code no_size;
  const std::uintmax_t expected = fs::file_size(path, no_size);
  std::string bytes;
  std::size_t length = 0;
  try {
    for (std::size_t room = no_size ? 65536 : expected + 1; length == bytes.size(); room *= 2) {
      bytes.resize(room);
      length += std::fread(bytes.data() + length, 1, room - length, file.get());
    }
  } catch (const std::bad_alloc&) {
    throw OutOfMemoryError(text("cannot read ", path_text(path), ": it does not fit in memory"));
  }
  if (std::ferror(file.get()) != 0) fail("cannot read ", path_text(path), ": ", system_reason());
  bytes.resize(length);
  return bytes;
}

AtomicFile::AtomicFile(const fs::path& path) : path_(link_target(path)) {
  std::error_code error;
  const fs::file_status existing = fs::status(path, error);
  // Such as a loop of links, or one that the system does not let this user follow.
  if (!fs::status_known(existing)) fail("cannot write ", path_text(path), ": ", error.message());
  if (!path_.has_filename() || (fs::exists(existing) && !fs::is_regular_file(existing))) {
    fail("cannot write '", path_text(path), "': it is not a regular file");
  }
  check_not_read_only(path);
  remove_orphans(path_);
  static std::atomic<int> counter{0};
  do {
    temporary_ = folder_of(path_) / path_of(text(temporary_prefix(path_), process_id(), '-', counter++));
    file_ = create_stream(temporary_, fs::exists(existing));
  } while (file_ == nullptr && errno == EEXIST);
  if (file_ == nullptr) fail_to_write();
  std::setvbuf(file_, nullptr, _IONBF, 0);
  if (fs::exists(existing)) not_kept_ = copy_access(path_, temporary_, file_);
}

AtomicFile::~AtomicFile() {
  if (file_ != nullptr) std::fclose(file_);
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void AtomicFile::fail_to_write() const { fail("cannot write ", path_text(path_), ": ", system_reason()); }

void AtomicFile::write(std::string_view bytes) {
  if (!write_stream(file_, bytes)) fail_to_write();
}

void AtomicFile::commit() {
  if (!sync_stream(file_) || std::fclose(std::exchange(file_, nullptr)) != 0) fail_to_write();
  const std::string refusal = replace_file(temporary_, path_);
  if (!refusal.empty()) fail("cannot write ", path_text(path_), ": ", refusal);
  temporary_.clear();
  if (!not_kept_.empty()) notice(text(path_text(path_), " was replaced, and could not keep ", not_kept_));
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

void append_file(const fs::path& path, std::string_view bytes) {
  check_not_read_only(path);
  std::FILE* file = open_stream(path, "ab");
  if (file != nullptr) std::setvbuf(file, nullptr, _IONBF, 0);
  const bool is_written = file != nullptr && write_stream(file, bytes);
  const bool is_closed = file != nullptr && std::fclose(file) == 0;
  if (!is_written || !is_closed) fail("cannot write ", path_text(path), ": ", system_reason());
}

}  // namespace oribi::detail
