#include "fuzz/readers.hpp"

namespace oribi::testing {

std::vector<Reader> model_readers() { return {}; }

}  // namespace oribi::testing
