// The readers of file formats, as libFuzzer and the mutation test both call them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "oribi/model.hpp"
#include "oribi/random.hpp"

namespace oribi::testing {

/// Far more than any input here can honestly need.
inline constexpr std::int64_t fuzz_memory_limit = std::int64_t{256} << 20;

struct Reader {
  std::string name;
  /// Throws Error to refuse the bytes. Any other exception is a finding.
  void (*read)(std::string_view bytes);
  /// Inputs that it accepts.
  std::vector<std::string> (*seeds)();
};

std::vector<Reader> data_readers();
std::vector<Reader> text_readers();
std::vector<Reader> model_readers();
/// These two give none without the Keras component.
std::vector<Reader> keras_readers();
std::vector<std::string> keras_model_files();
std::vector<Reader> all_readers();

/// False if the reader refuses the bytes. Running out of memory is a finding too: a declared size was trusted.
bool accepts(const Reader& reader, std::string_view bytes);
/// Throws a finding unless the condition holds.
void expect(bool condition, const char* what);

/// The contents of the files in a folder of fixtures whose names end so, in the order of their names.
std::vector<std::string> fixture_files(const std::string& folder, std::string_view ending);

/// Removes the first line from the text, and returns it.
std::string_view take_line(std::string_view& text);
/// Predicts with the model, since a bad value in a file may do its harm only then.
void use_model(Model model, bool also_train);
void load_and_use(std::string_view file);

/// With a few bytes changed, inserted or removed, or cut short.
std::string mutated_bytes(std::string bytes, Random& random);
/// With one value replaced, removed or repeated in one of the first lines that hold JSON. Empty if there is none.
std::string mutated_json(std::string_view lines, Random& random);

}  // namespace oribi::testing
