#include "weights/signature.hpp"

#include "oribi/detail/meaning.hpp"
#include "vocabulary.hpp"

namespace oribi::keras::detail {
namespace {

constexpr const char* signature_attribute = "oribi_signature";
constexpr const char* signature_folder = "oribi/";

}  // namespace

void add_signature(const Model& model, LaidOutWeights& file) {
  int count = 0;
  const Config meaning = oribi::detail::describe_meaning(model, [&](const std::string& /*name*/, const Tensor& array) {
    return file.arrays.emplace(text(signature_folder, count++), array).first->first;
  });
  // Vocabularies go where Keras has them.
  if (meaning.has("signature")) {
    file.attributes.push_back({"/", signature_attribute, meaning.with("layers", Config::array()).to_json()});
  }
}

StoredSignature::StoredSignature(Hdf5Contents& file) : description_(text_attribute(file, "", signature_attribute)) {
  if (description_.empty()) return;
  for (auto at = file.arrays.lower_bound(signature_folder);
       at != file.arrays.end() && at->first.starts_with(signature_folder);) {
    arrays_.insert(file.arrays.extract(at++));
  }
}

bool StoredSignature::give_to(Model& model) const {
  if (description_.empty()) return false;
  oribi::detail::take_meaning(model, Config::parse(description_),
                              [&](const std::string& name) { return oribi::detail::choose("array", name, arrays_); });
  return true;
}

}  // namespace oribi::keras::detail
