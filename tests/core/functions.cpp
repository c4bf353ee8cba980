#include "finite_differences.hpp"

namespace oribi::testing {
namespace {

TEST_CASE("the square of integers keeps their type, and their root is a float") {
  const Tensor x = Tensor({2}, {4, 40000}, DType::int32).to(default_device());
  CHECK(square(x).dtype() == DType::int32);
  check_values(square(x), {16, 1600000000}, 0);
  CHECK(sqrt(x).dtype() == DType::float32);
}

}  // namespace
}  // namespace oribi::testing
