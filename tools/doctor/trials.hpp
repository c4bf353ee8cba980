// The probes that compute. Each writes its records, and throws what the device throws.
#pragma once

#include <string>

#include "oribi/device.hpp"

namespace oribi::detail {

/// A convolution with both its gradients, against the CPU in float64. `what` names it in the finding.
void try_convolution(const Device& device, const std::string& what);
/// Likewise a batch of small matrix products, which a GPU hands to its BLAS.
void try_product(const Device& device);

/// The large product, straight through the OpenBLAS at that path.
void time_blas(const std::string& blas_path);
/// The large product and exp. They are compared with OpenBLAS and with the CPU; without a path, with the CPU alone.
void time_device(const Device& device, const std::string& blas_path);

}  // namespace oribi::detail
