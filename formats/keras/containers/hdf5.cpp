#include "containers/hdf5.hpp"

#include <hdf5.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <optional>
#include <utility>

#include "containers/hdf5_headers.hpp"
#include "oribi/autograd.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/mutex.hpp"

namespace oribi::keras::detail {
namespace {

// The library looks whether a file of this name exists, though all is in memory.
constexpr const char* image_name = "<oribi: an HDF5 file in memory>";

/// Not every build of the library is thread-safe. Its settings are the whole program's, so they are put back.
class Hdf5Session {
 public:
  Hdf5Session() : lock_(mutex()) {
    close_between_sessions();
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    H5PLget_loading_state(&plugins_);
    H5PLset_loading_state(0);
  }
  Hdf5Session(const Hdf5Session&) = delete;
  Hdf5Session& operator=(const Hdf5Session&) = delete;
  ~Hdf5Session() {
    H5PLset_loading_state(plugins_);
    H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
  }

 private:
  static oribi::detail::Mutex& mutex() {
    return oribi::detail::lasting([] { return oribi::detail::Mutex(); });
  }

  /// The library would close itself at exit, in the middle of another thread's session. H5dont_atexit fails
  /// the second time, and if the program has opened the library itself.
  static void close_between_sessions() {
    if (H5dont_atexit() < 0) return;
    std::atexit([] {
      const std::lock_guard lock(mutex());
      H5close();
    });
  }

  std::lock_guard<oribi::detail::Mutex> lock_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
  unsigned plugins_ = 0;
};

[[noreturn]] void fail_in_hdf5() {
  std::array<char, 160> reason{"no reason given"};
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* kept) -> herr_t {
    if (depth != 0 || error->desc == nullptr) return 0;
    auto& target = *static_cast<decltype(reason)*>(kept);
    target.at(std::string_view(error->desc).copy(target.data(), target.size() - 1)) = '\0';
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &reason);
  fail("the HDF5 data is cut short or damaged (", reason.data(), ")");
}

template <class Status>
Status checked(Status status) {
  if (status < 0) fail_in_hdf5();
  return status;
}

class Handle {
 public:
  Handle(hid_t id) : id_(checked(id)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

hid_t native_type(DType dtype) {
  if (is_floating(dtype)) return dtype == DType::float32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  if (dtype == DType::uint8) return H5T_NATIVE_UINT8;
  return dtype == DType::int32 ? H5T_NATIVE_INT32 : H5T_NATIVE_INT64;
}

/// Opens the bytes where they lie. By default the library would copy them twice.
hid_t open_image(std::string_view bytes) {
  void* image = const_cast<char*>(bytes.data());
  H5FD_file_image_callbacks_t in_place{
      .image_malloc = [](std::size_t, H5FD_file_image_op_t, void* same) { return same; },
      .image_memcpy = [](void* same, const void*, std::size_t, H5FD_file_image_op_t, void*) { return same; },
      .image_realloc = [](void*, std::size_t, H5FD_file_image_op_t, void*) -> void* { return nullptr; },
      .image_free = [](void*, H5FD_file_image_op_t, void*) -> herr_t { return 0; },
      .udata_copy = [](void* same) { return same; },
      .udata_free = [](void*) -> herr_t { return 0; },
      .udata = image};
  const Handle access = H5Pcreate(H5P_FILE_ACCESS);
  checked(H5Pset_fapl_core(access, 1 << 16, false));
  checked(H5Pset_fclose_degree(access, H5F_CLOSE_STRONG));
  checked(H5Pset_file_image_callbacks(access, &in_place));
  checked(H5Pset_file_image(access, image, bytes.size()));
  return checked(H5Fopen(image_name, H5F_ACC_RDONLY, access));
}

/// For the library's iterations, through which no exception may pass.
template <class Info>
herr_t note_name(hid_t /*owner*/, const char* name, const Info* /*info*/, void* names) {
  try {
    static_cast<std::vector<std::string>*>(names)->emplace_back(name);
    return 0;
  } catch (const std::bad_alloc&) {
    return -1;
  }
}

class Hdf5Reader {
 public:
  Hdf5Reader(std::string_view bytes, UnpackBudget budget)
      : budget_(budget), headers_(bytes, budget_), objects_left_(std::ssize(bytes) / 64) {
    const std::optional<Hdf5Object> header = headers_.read(headers_.root_address().value_or(0));
    const Handle file = open_image(bytes);
    read_group(Handle(H5Gopen2(file, "/", H5P_DEFAULT)), header, "", 0);
  }

  Hdf5Contents contents;

 private:
  void read_group(hid_t group, const std::optional<Hdf5Object>& own_header, const std::string& path, int depth) {
    constexpr int deepest = 64;
    if (depth > deepest) fail("the HDF5 groups are nested beyond the limit of ", deepest, " levels");
    contents.groups[path] = own_header ? own_header->attributes : read_attributes(group);
    std::vector<std::string> names;
    checked(H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note_name<H5L_info_t>, &names));
    for (const std::string& name : names) {
      const std::string inner = path.empty() ? name : text(path, '/', name);
      budget_.spend(static_cast<double>(inner.size()), "the HDF5 names");
      // Hard links can make a small file a vast tree.
      if (--objects_left_ < 0) fail("the HDF5 data lists more objects than it has room for");
      const std::optional<Hdf5Object> header = headers_.read(address_of(group, name, inner));
      if (header && !header->can_open) continue;
      const Handle object = H5Oopen(group, name.c_str(), H5P_DEFAULT);
      if (H5Iget_type(object) == H5I_GROUP) read_group(object, header, inner, depth + 1);
      if (H5Iget_type(object) == H5I_DATASET) read_array(object, inner);
    }
  }

  static std::uint64_t address_of(hid_t group, const std::string& name, const std::string& path) {
    if (name.find('/') != std::string::npos) fail("the HDF5 data is damaged (a slash in the name '", name, "')");
    H5L_info_t link;
    checked(H5Lget_info(group, name.c_str(), &link, H5P_DEFAULT));
    if (link.type != H5L_TYPE_HARD) {
      fail("'", path, "' is an HDF5 ", link.type == H5L_TYPE_SOFT ? "soft" : "external", " link, which is refused");
    }
    std::uint64_t address = 0;
    std::memcpy(&address, &link.u, sizeof(address));  // From HDF5 1.12 on it is a token that starts with the address.
    return address;
  }

  Hdf5Contents::Attributes read_attributes(hid_t group) {
    std::vector<std::string> names;
    checked(H5Aiterate2(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note_name<H5A_info_t>, &names));
    Hdf5Contents::Attributes attributes;
    for (const std::string& name : names) {
      const Handle attribute = H5Aopen(group, name.c_str(), H5P_DEFAULT);
      attributes[name] = read_strings(attribute, name);
    }
    return attributes;
  }

  /// None for an attribute of numbers, which is also how NumPy stores an empty list.
  std::vector<std::string> read_strings(hid_t attribute, const std::string& name) {
    const Handle type = H5Aget_type(attribute);
    const Handle space = H5Aget_space(attribute);
    const auto count = static_cast<std::size_t>(checked(H5Sget_simple_extent_npoints(space)));
    if (H5Tget_class(type) != H5T_STRING || count == 0) return {};
    const std::size_t width = H5Tget_size(type);
    budget_.spend(static_cast<double>(count) * static_cast<double>(width + sizeof(std::string)), name);
    std::vector<std::string> strings;
    strings.reserve(count);
    if (checked(H5Tis_variable_str(type)) > 0) {
      std::vector<char*> pointers(count);
      checked(H5Aread(attribute, type, static_cast<void*>(pointers.data())));
      for (char* pointer : pointers) {
        strings.emplace_back(pointer != nullptr ? pointer : "");
        H5free_memory(pointer);
      }
      for (const std::string& string : strings) budget_.spend(static_cast<double>(string.size()), name);
      return strings;
    }
    std::string padded(count * width, '\0');
    checked(H5Aread(attribute, type, padded.data()));
    for (std::size_t i = 0; i < count; ++i) strings.emplace_back(padded.substr(i * width, width).c_str());
    return strings;
  }

  static std::vector<H5Z_filter_t> filters_of(hid_t creation) {
    std::vector<H5Z_filter_t> filters(checked(H5Pget_nfilters(creation)));
    for (unsigned i = 0; i < filters.size(); ++i) {
      filters[i] = H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
    }
    return filters;
  }

  static void check_storage(hid_t array, const std::string& path) {
    const Handle creation = H5Dget_create_plist(array);
    if (H5Pget_layout(creation) == H5D_VIRTUAL) fail("'", path, "' is an HDF5 virtual data set, which is refused");
    if (checked(H5Pget_external_count(creation)) > 0) fail("'", path, "' has HDF5 external storage, which is refused");
    for (const H5Z_filter_t filter : filters_of(creation)) {
      if (filter == H5Z_FILTER_DEFLATE || filter == H5Z_FILTER_SHUFFLE || filter == H5Z_FILTER_FLETCHER32) continue;
      fail("'", path, "' needs the HDF5 filter number ", filter, "; only gzip, shuffle and fletcher32 are read");
    }
  }

  /// The library inflates a chunk however long it gets, copies from it however short it is, and is slow for each.
  void check_chunks(hid_t array, const Shape& shape, std::size_t element_bytes, const std::string& path) {
    constexpr double bookkeeping_per_chunk = 4096;
    const Handle creation = H5Dget_create_plist(array);
    if (H5Pget_layout(creation) != H5D_CHUNKED) return;
    std::array<hsize_t, H5S_MAX_RANK> chunk{};
    const int rank = shape.rank();
    if (checked(H5Pget_chunk(creation, H5S_MAX_RANK, chunk.data())) != rank)
      fail("the chunks of '", path, "' are damaged");
    auto bytes = static_cast<double>(element_bytes);
    double count = 1;
    for (int axis = 0; axis < rank; ++axis) {
      bytes *= static_cast<double>(chunk.at(axis));
      count *= std::ceil(static_cast<double>(shape[axis]) / static_cast<double>(chunk.at(axis)));
    }
    budget_.spend(count * (bytes + bookkeeping_per_chunk), text("the chunks of '", path, "'"));
    std::vector<H5Z_filter_t> filters = filters_of(creation);
    std::erase(filters, H5Z_FILTER_FLETCHER32);
    const bool is_deflated = !filters.empty() && filters.back() == H5Z_FILTER_DEFLATE;
    if (std::ranges::count(filters, H5Z_FILTER_DEFLATE) != std::int64_t{is_deflated}) {
      fail("'", path, "' has HDF5 filters after its compression, which is refused");
    }
    std::vector<Bytef> stored;
    std::vector<Bytef> inflated(is_deflated ? static_cast<std::size_t>(bytes) : 0);
    for (std::int64_t number = 0; number < static_cast<std::int64_t>(count); ++number) {
      std::array<hsize_t, H5S_MAX_RANK> corner{};
      for (hsize_t rest = number, axis = 0; std::cmp_less(axis, rank); ++axis) {
        const hsize_t along = (shape[static_cast<int>(axis)] + chunk.at(axis) - 1) / chunk.at(axis);
        corner.at(axis) = rest % along * chunk.at(axis);
        rest /= along;
      }
      hsize_t length = 0;
      if (H5Dget_chunk_storage_size(array, corner.data(), &length) < 0 || length == 0) continue;  // Never written.
      budget_.spend(static_cast<double>(length), text("the chunks of '", path, "'"));
      stored.resize(length);
      std::uint32_t skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
      std::size_t room = stored.size();
      checked(H5Dread_chunk2(array, H5P_DEFAULT, corner.data(), &skipped_filters, stored.data(), &room));
#else
      checked(H5Dread_chunk(array, H5P_DEFAULT, corner.data(), &skipped_filters, stored.data()));
#endif
      uLongf filled = inflated.size();
      const bool inflates = is_deflated && uncompress(inflated.data(), &filled, stored.data(), length) == Z_OK;
      const bool fits = is_deflated ? inflates && filled == inflated.size() : static_cast<double>(length) >= bytes;
      if (!fits || skipped_filters != 0) {
        fail("a chunk of '", path, "' does not have the length that it declares");
      }
    }
  }

  Shape checked_shape(hid_t space, const std::string& path, DType dtype) {
    std::array<hsize_t, H5S_MAX_RANK> lengths{};
    const int rank = checked(H5Sget_simple_extent_ndims(space));
    if (rank > Shape::max_rank) fail("'", path, "' has ", rank, " axes; the limit is ", Shape::max_rank);
    checked(H5Sget_simple_extent_dims(space, lengths.data(), nullptr));
    auto bytes = static_cast<double>(size_of(dtype));
    for (const hsize_t length : lengths) bytes *= static_cast<double>(std::max<hsize_t>(length, 1));
    budget_.spend(bytes, text("'", path, "'"));
    return Shape(std::vector<std::int64_t>(lengths.begin(), lengths.begin() + rank));
  }

  /// The library converts by the type's bit fields without checking them, so only well-known types get that far.
  static bool is_known_number(hid_t type) {
    if (H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) == 2) {
      std::array<std::size_t, 5> at{};
      checked(H5Tget_fields(type, at.data(), &at[1], &at[2], &at[3], &at[4]));
      return at == decltype(at){15, 10, 5, 0, 10} && H5Tget_precision(type) == 16 && H5Tget_offset(type) == 0;
    }
    return std::ranges::any_of(std::array{H5T_IEEE_F32LE, H5T_IEEE_F64LE, H5T_IEEE_F32BE, H5T_IEEE_F64BE, H5T_STD_I32LE,
                                          H5T_STD_I64LE, H5T_STD_U32LE, H5T_STD_U64LE, H5T_STD_I8LE},
                               [&](hid_t known) { return H5Tequal(type, known) > 0; });
  }

  void read_array(hid_t array, const std::string& path) {
    check_storage(array, path);  // First: asking a virtual data set for its shape opens its sources.
    const Handle type = H5Dget_type(array);
    const Handle space = H5Dget_space(array);
    const bool is_bfloat16 = H5Tget_class(type) == H5T_OPAQUE && H5Tget_size(type) == 2;
    if ((!is_bfloat16 && !is_known_number(type)) || H5Sget_simple_extent_type(space) == H5S_NULL) return;
    DType dtype = H5Tget_size(type) == sizeof(double) ? DType::float64 : DType::float32;
    if (H5Tget_class(type) == H5T_INTEGER) dtype = DType::int64;
    const Tensor values = contents.arrays[path] = zeros(checked_shape(space, path, dtype), dtype);
    if (values.size() == 0) return;
    check_chunks(array, values.shape(), H5Tget_size(type), path);
    if (is_bfloat16) {
      std::vector<std::uint16_t> halves(values.size());
      checked(H5Dread(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, halves.data()));
      std::ranges::transform(halves, values.data<float>(),
                             [](std::uint32_t half) { return std::bit_cast<float>(half << 16U); });
    } else {
      checked(H5Dread(array, native_type(dtype), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.raw_data()));
    }
  }

  UnpackBudget budget_;
  Hdf5Headers headers_;
  std::int64_t objects_left_;
};

}  // namespace

bool is_hdf5(std::string_view bytes) { return bytes.starts_with("\x89HDF\r\n\x1a\n"); }

Hdf5Contents read_hdf5(std::string_view bytes, UnpackBudget budget) {
  if (!is_hdf5(bytes)) fail("the weights are not HDF5 data");
  const Hdf5Session session;
  Hdf5Reader reader(bytes, budget);
  return std::move(reader.contents);
}

std::string hdf5_bytes(const std::map<std::string, Tensor>& arrays, const std::vector<std::string>& groups,
                       const std::vector<Hdf5Text>& attributes) {
  const Hdf5Session session;
  const Handle access = H5Pcreate(H5P_FILE_ACCESS);
  checked(H5Pset_fapl_core(access, 1 << 20, false));
  const Handle file = H5Fcreate(image_name, H5F_ACC_TRUNC, H5P_DEFAULT, access);
  const Handle links = H5Pcreate(H5P_LINK_CREATE);
  checked(H5Pset_create_intermediate_group(links, 1));
  const Handle creation = H5Pcreate(H5P_DATASET_CREATE);
  checked(H5Pset_obj_track_times(creation, false));
  for (const std::string& path : groups) {
    const Handle group = H5Gcreate2(file, path.c_str(), links, H5P_DEFAULT, H5P_DEFAULT);
  }
  for (const auto& [path, tensor] : arrays) {
    const Tensor values = stop_gradient(tensor).to(Device());
    const std::vector<hsize_t> lengths(values.shape().begin(), values.shape().end());
    const Handle space = H5Screate_simple(values.rank(), lengths.data(), nullptr);
    const hid_t type = native_type(values.dtype());
    const Handle array = H5Dcreate2(file, path.c_str(), type, space, links, creation, H5P_DEFAULT);
    if (values.size() > 0)
      checked(H5Dwrite(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, oribi::detail::tensor_bytes(values).data()));
  }
  const Handle text_type = H5Tcopy(H5T_C_S1);
  checked(H5Tset_size(text_type, H5T_VARIABLE));
  checked(H5Tset_cset(text_type, H5T_CSET_UTF8));
  const Handle scalar = H5Screate(H5S_SCALAR);
  for (const auto& [group, name, value] : attributes) {
    const Handle attribute =
        H5Acreate_by_name(file, group.c_str(), name.c_str(), text_type, scalar, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    const char* characters = value.c_str();
    checked(H5Awrite(attribute, text_type, static_cast<const void*>(&characters)));
  }
  checked(H5Fflush(file, H5F_SCOPE_GLOBAL));
  std::string bytes(checked(H5Fget_file_image(file, nullptr, 0)), '\0');
  checked(H5Fget_file_image(file, bytes.data(), bytes.size()));
  return bytes;
}

}  // namespace oribi::keras::detail
