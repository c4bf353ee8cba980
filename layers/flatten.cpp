#include "oribi/layers/flatten.hpp"

#include "oribi/ops.hpp"

namespace oribi {

Tensor Flatten::call(const Tensor& x, bool /*training*/) {
  return reshape(x, {x.shape()[0], x.shape().erase(0).size()});
}

}  // namespace oribi
