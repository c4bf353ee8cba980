// A module that answers as one built for another version of the backend interface does.
#include <cstdint>

extern "C" const void* oribi_backend(std::uint32_t /*version*/) { return nullptr; }
