// A module that answers as one built for another version of the backend interface does.
#include <cstdint>

#include "oribi/backend/shared_library.hpp"

extern "C" ORIBI_MODULE_EXPORT const void* oribi_backend(std::uint32_t /*version*/) { return nullptr; }
