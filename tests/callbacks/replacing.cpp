// What a file keeps when a checkpoint, a log or any other output replaces it.
#ifndef _WIN32
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
#endif

#include <filesystem>
#include <functional>

#include "callbacks/line_model.hpp"
#include "oribi/detail/files.hpp"

using namespace oribi;
using namespace oribi::testing;

namespace {

namespace fs = std::filesystem;

/// Calls `check` for each way of writing, with the path of a file that holds "old".
void for_each_writer(const std::function<void(const std::string& path, const std::function<void()>& write)>& check) {
  Model model = scripted_model();
  const std::vector<std::function<void(const std::string&)>> writers{
      [&](const std::string& path) { model.save(path); },
      [&](const std::string& path) { model.save_weights(path); },
      [&](const std::string& path) { play(model, {1}, {ModelCheckpoint(path)}); },
      [&](const std::string& path) { play(model, {1}, {CSVLogger(path)}); },
      [&](const std::string& path) { write_report(path, model, {}); },
      [](const std::string& path) { save_npy(path, column({1})); }};
  for (const auto& writer : writers) {
    const TemporaryFolder folder;
    detail::write_file(folder / "file", "old");
    check(folder / "file", [&] { writer(folder / "file"); });
  }
}

}  // namespace

TEST_CASE("a read-only file is refused, also to root") {
  for_each_writer([](const std::string& path, const std::function<void()>& write) {
    fs::permissions(detail::path_of(path), fs::perms::owner_read);
    check_error(write, {path, "read-only"});
    check_error([&] { detail::append_file(detail::path_of(path), "more"); }, {path, "read-only"});
    CHECK(detail::read_file(path) == "old");
    fs::permissions(detail::path_of(path), fs::perms::owner_all);
  });
}

#ifndef _WIN32
TEST_CASE("a file that is replaced keeps its mode, owner and group") {
  const bool is_root = geteuid() == 0;
  if (!is_root) MESSAGE("SKIPPED another owner and group: only root can give a file away");
  for_each_writer([&](const std::string& path, const std::function<void()>& write) {
    const uid_t owner = is_root ? 1234 : geteuid();
    const gid_t group = is_root ? 5678 : getegid();
    REQUIRE(chown(path.c_str(), owner, group) == 0);
    REQUIRE(chmod(path.c_str(), 0640) == 0);
    write();
    struct stat after{};
    REQUIRE(stat(path.c_str(), &after) == 0);
    CHECK(detail::read_file(path) != "old");
    CHECK(after.st_uid == owner);
    CHECK(after.st_gid == group);
    CHECK((after.st_mode & 0777U) == 0640);
  });
}

TEST_CASE("and its access control list") {
  const TemporaryFolder folder;
  const std::string path = folder / "file";
  detail::write_file(path, "old");
  // Version 2, then a tag, rights and an id each: the owner and user 1234 may write, and the group may not.
  const std::vector<std::uint16_t> list{2, 0,      1,      6,  0xFFFF, 0xFFFF, 2,      6,  1234, 0,      4,
                                        0, 0xFFFF, 0xFFFF, 16, 6,      0xFFFF, 0xFFFF, 32, 0,    0xFFFF, 0xFFFF};
  const char* key = "system.posix_acl_access";
  if (setxattr(path.c_str(), key, list.data(), 2 * list.size(), 0) != 0) {
    MESSAGE("SKIPPED: this file system has no access control lists");
    return;
  }
  detail::write_file(path, "new");
  std::vector<std::uint16_t> kept(list.size());
  CHECK(getxattr(path.c_str(), key, kept.data(), 2 * kept.size()) > 0);
  CHECK(kept == list);
}

TEST_CASE("symbolic links lead to the file, and hard links keep the old content") {
  for_each_writer([](const std::string& path, const std::function<void()>& write) {
    const Notices notices;
    fs::create_hard_link(path, path + "-snapshot");
    write();
    CHECK(detail::read_file(path + "-snapshot") == "old");
    CHECK(notices.text() == path + " was replaced, and could not keep its hard links, which hold the old content\n");

    fs::remove(path);
    fs::create_symlink("file-link", path);
    fs::create_symlink("file-end", path + "-link");
    write();  // The chain leads nowhere yet.
    write();
    CHECK((fs::is_symlink(path) && fs::is_symlink(path + "-link") && fs::is_regular_file(path + "-end")));

    fs::remove(path + "-end");
    fs::create_symlink("file", path + "-end");
    check_error(write, {path, "symbolic links"});
  });
}

TEST_CASE("what a killed save left is removed, in a large folder too") {
  const TemporaryFolder folder;
  for (int i = 0; i < 64; ++i) detail::append_file(folder.path() / std::to_string(i), "");
  const fs::path orphan = folder.path() / ".b.partial-2000000000-0";
  detail::append_file(orphan, "");
  detail::write_file(folder / "a", "");
  CHECK(fs::exists(orphan));
  detail::write_file(folder / "b", "");
  CHECK_FALSE(fs::exists(orphan));
}
#endif
