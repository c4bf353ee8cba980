#include <algorithm>

#include "helpers.hpp"
#include "oribi/augmentation.hpp"
#include "oribi/datasets.hpp"
#include "oribi/images.hpp"

namespace oribi::testing {
namespace {

using datasets::image_folder;
using Names = std::vector<std::string>;

/// Picture i of the class is flat, with the value i.
void put_class(const TemporaryFolder& folder, const std::string& name, int count) {
  for (int i = 0; i < count; ++i) {
    put_file(folder / (name + "/" + std::to_string(100 + i) + ".png"), encode_png(full({2, 2}, i, DType::uint8)));
  }
}

std::int64_t count_label(const Dataset& data, double label) {
  return std::ranges::count(data.tensors().y.values(), label);
}

TEST_CASE("classes sort by code point, without hidden folders") {
  const TemporaryFolder folder;
  for (const char* name : {"b", "猫", "C", "a10", "é", "a2", ".ipynb_checkpoints", "__MACOSX"})
    put_class(folder, name, 1);
  const Dataset data = image_folder(folder / "");
  CHECK(data.class_names() == Names{"C", "a10", "a2", "b", "é", "猫"});
  check_values(data.tensors().y, {0, 1, 2, 3, 4, 5});
  CHECK(data.get(0).x.shape() == Shape{256, 256, 3});
  CHECK(data.get(0).y.dtype() == DType::int32);
  CHECK(image_folder(folder / "", {.class_names = {"b", "C"}}).size() == 2);
  check_error([&] { image_folder(folder / "", {.class_names = {"c"}}); }, {"\"c\"", "a10"});
  check_error([&] { image_folder(folder / "", {.class_names = {"b", "b"}}); }, {"more than once"});
}

TEST_CASE("pictures are found by content, and stray files are not") {
  const TemporaryFolder folder;
  put_file(folder / "a/1 really a png.JPG", picture_bytes("rgb.png"));
  put_file(folder / "a/2 без расширения", picture_bytes("progressive.jpg"));
  put_file(folder / "a/3/nested.dat", picture_bytes("rgb.bmp"));
  if (on_windows) {
    MESSAGE("SKIPPED the links: making one takes a privilege on Windows");
    put_file(folder / "a/4 copy.gif", picture_bytes("animated.gif"));
  } else {
    std::filesystem::create_symlink(fixture("images/animated.gif"), folder / "a/4 link.gif");
    std::filesystem::create_directory_symlink(folder / "a", folder / "a/3/loop");
  }
  for (const char* stray : {"a/.DS_Store", "a/._x.jpg", "a/Thumbs.db", "a/desktop.ini", "a/cars.txt", "README.md"}) {
    put_file(folder / stray, "BMW and other makes of car, by the year");
  }
  const Dataset data = image_folder(folder / "", {.image_size = std::nullopt});
  REQUIRE(data.size() == 4);
  check_close(data.get(0).x, expected_array("rgb.png"), 0);
  CHECK(data.get(1).x.shape() == Shape{10, 18, 3});
  check_close(data.get(3).x, expected_array("animated.gif"), 0);
  check_error([&] { data.tensors(); }, {"sample 1", "(10, 18, 3)", "(9, 11, 3)"});
  CHECK(data.cache().augment({augment::crop(8)}).tensors().x.shape() == Shape{4, 8, 8, 3});
  CHECK(image_folder(folder / "", {.color_mode = "grayscale", .image_size = Size2D(5, 6)}).tensors().x.shape() ==
        Shape{4, 5, 6, 1});
}

TEST_CASE("a damaged picture is named, or skipped and counted") {
  const TemporaryFolder folder;
  put_class(folder, "a", 10);
  put_file(folder / "a/bad.jpg", "");
  check_error([&] { image_folder(folder / ""); }, {folder / "a/bad.jpg", "empty", "skip_damaged"});
  put_file(folder / "a/bad.jpg", picture_bytes("baseline.jpg").substr(0, 700));
  check_error([&] { image_folder(folder / "", {.image_size = 2}).tensors(); }, {folder / "a/bad.jpg", "cut short"});
  put_file(folder / "a/0.webp", picture_bytes("special/unsupported.webp"));
  if (on_windows) {
    put_file(folder / "a/gone.png", "");
  } else {
    std::filesystem::create_symlink(folder / "nowhere", folder / "a/gone.png");
  }

  const Notices notices;
  Names skipped;
  const auto on_skip = [&](const std::string& path, const std::string&) { skipped.push_back(path); };
  const Dataset data = image_folder(folder / "", {.image_size = 2, .skip_damaged = true, .on_skip = on_skip});
  CHECK(data.tensors().x.shape()[0] == 10);
  CHECK(skipped == Names{folder / "a/0.webp", folder / "a/bad.jpg", folder / "a/gone.png"});
  CHECK(notices.text().find("skipped 3 of 13") != std::string::npos);
  CHECK(image_folder(folder / "", {.limit = 4, .skip_damaged = true}).size() == 4);
}

TEST_CASE("a split gets its share of each class, and a limit reads only an even spread") {
  const TemporaryFolder folder;
  put_class(folder, "a", 20);
  put_class(folder, "b", 5);
  put_class(folder, "c", 10);
  const Dataset held_out = image_folder(folder / "", {.image_size = 2}).split(0.2).second;
  CHECK(count_label(held_out, 0) == 4);
  CHECK(count_label(held_out, 1) == 1);
  CHECK(count_label(held_out, 2) == 2);
  put_file(folder / "a/never opened.png", "");
  const Dataset few = image_folder(folder / "", {.color_mode = "grayscale", .image_size = 1, .limit = 6});
  check_values(few.tensors().y, {0, 1, 2, 0, 1, 2});
  check_values(few.tensors().x, {0, 0, 0, 1, 1, 1});
}

TEST_CASE("a folder streams, unless it is cached") {
  const TemporaryFolder folder;
  put_class(folder, "a", 3);
  const Dataset streamed = image_folder(folder / "", {.image_size = 2});
  const Dataset cached = streamed.cache();
  const Tensor all = cached.tensors().x;
  std::filesystem::remove(folder.path() / "a/101.png");
  CHECK(same_bits(read_all(cached), all));
  check_error([&] { read_all(streamed); }, {folder / "a/101.png"});
}

TEST_CASE("the parts of a data set are not taken for its classes") {
  const TemporaryFolder folder;
  for (const char* name :
       {"set/Train/ant", "set/Train/bee", "set/val/ant", "flat/train", "flat/test", "toys/train/red", "toys/car/red"})
    put_class(folder, name, 1);
  check_error([&] { image_folder(folder / "set"); }, {"parts of a data set", "Train, val"});
  CHECK(image_folder(folder / "set/Train").class_names() == Names{"ant", "bee"});
  CHECK(image_folder(folder / "set", {.class_names = {"Train", "val"}}).size() == 3);
  CHECK(image_folder(folder / "flat").class_names() == Names{"test", "train"});
  CHECK(image_folder(folder / "toys").class_names() == Names{"car", "train"});
}

TEST_CASE("a folder without classes or pictures says so") {
  const TemporaryFolder folder;
  check_error([&] { image_folder(folder / "absent"); }, {"no folder", folder / "absent"});
  put_file(folder / "loose.png", picture_bytes("rgb.png"));
  check_error([&] { image_folder(folder / ""); }, {"no class folders"});
  put_file(folder / "a/notes.txt", "text");
  check_error([&] { image_folder(folder / ""); }, {"no JPEG"});
  check_error([&] { image_folder(folder / "", {.limit = 0}); }, {"limit", "0"});
}

}  // namespace
}  // namespace oribi::testing
