// HDF5's first kind of object header, which is what h5py and so Keras write, has no checksum. The library trusts the
// sizes in it, and one damaged byte can crash it. So attributes are read here, and the rest is checked before it looks.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "containers/hdf5.hpp"
#include "containers/unpack_budget.hpp"

namespace oribi::keras::detail {

struct Hdf5Object {
  Hdf5Contents::Attributes attributes;  ///< Those that are not text have no strings.
  bool can_open = true;                 ///< False for an array that does not hold numbers.
};

class Hdf5Headers {
 public:
  Hdf5Headers(std::string_view file, UnpackBudget& budget);

  /// None for a newer kind of file, whose headers have checksums.
  std::optional<std::uint64_t> root_address() const { return root_address_; }

  /// Throws if the header at that address is damaged. None if it is of the newer kind.
  std::optional<Hdf5Object> read(std::uint64_t address);

 private:
  void read_attribute(std::string_view message, Hdf5Contents::Attributes& attributes);
  std::string_view heap_string(std::string_view reference);

  std::string_view file_;
  UnpackBudget& budget_;
  std::optional<std::uint64_t> root_address_;
  std::map<std::uint64_t, std::map<std::uint64_t, std::string_view>> heaps_;  ///< By address, and then by index.
};

}  // namespace oribi::keras::detail
