// Data sets: of the caller's arrays, published, or read from files.
#include "oribi/datasets.hpp"

#include <map>
#include <memory>

#include "arrays.hpp"
#include "handles.hpp"
#include "interrupts.hpp"
#include "json.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/images.hpp"

using namespace oribi::c_api;
namespace datasets = oribi::datasets;

namespace {

datasets::Splits load_published(const std::string& name, const oribi::Config& given) {
  const std::map<std::string, decltype(&datasets::mnist)> loaders{
      {"cifar10", datasets::cifar10},   {"cifar100", datasets::cifar100}, {"fashion_mnist", datasets::fashion_mnist},
      {"fortunes", datasets::fortunes}, {"imdb", datasets::imdb},         {"mnist", datasets::mnist}};
  const auto load = oribi::detail::choose("data set", name, loaders);
  datasets::Options o;
  read_keys(name, given,
            {{"directory", o.directory}, {"limit", o.limit}, {"test_limit", o.test_limit}, {"verbose", o.verbose}});
  return load(o);
}

oribi::Dataset read_image_folder(const std::string& path, const oribi::Config& given) {
  datasets::ImageFolderOptions o;
  read_keys("image_folder", given,
            {{"class_names", o.class_names},
             {"color_mode", o.color_mode},
             {"image_size", o.image_size},
             {"interpolation", o.interpolation},
             {"crop_to_aspect_ratio", o.crop_to_aspect_ratio},
             {"antialias", o.antialias},
             {"limit", o.limit},
             {"skip_damaged", o.skip_damaged}});
  return datasets::image_folder(path, o);
}

oribi::Dataset read_text_folder(const std::string& path, const oribi::Config& given) {
  datasets::TextFolderOptions o;
  read_keys("text_folder", given, {{"class_names", o.class_names}, {"limit", o.limit}, {"encoding", o.encoding}});
  return datasets::text_folder(path, o);
}

oribi::Dataset read_csv(const std::string& path, const oribi::Config& given) {
  datasets::CsvOptions o;
  read_keys("csv", given,
            {{"label", o.label},
             {"targets", o.targets},
             {"text", o.text},
             {"numbers", o.numbers},
             {"class_names", o.class_names},
             {"header", o.header},
             {"skip_lines", o.skip_lines},
             {"delimiter", o.delimiter},
             {"decimal", o.decimal},
             {"missing_value", o.missing_value},
             {"encoding", o.encoding},
             {"columns", o.columns}});
  return datasets::csv(path, o);
}

}  // namespace

oribi_status oribi_dataset_create(const oribi_array* inputs, size_t input_count, const oribi_array* targets,
                                  size_t target_count, const oribi_array* sample_weights, size_t sample_weight_count,
                                  oribi_dataset** dataset) {
  return guarded(__func__, [&] {
    check_not_null(dataset, "dataset");
    if (input_count == 0) throw ArgumentError("inputs is empty");
    *dataset = new oribi_dataset(oribi::Dataset(wrapped(inputs, input_count, "inputs"),
                                                wrapped(targets, target_count, "targets"),
                                                wrapped(sample_weights, sample_weight_count, "sample_weights")));
  });
}

oribi_status oribi_dataset_load(const char* name, const char* options_json, oribi_dataset** train,
                                oribi_dataset** test) {
  return interruptible(__func__, [&] {
    check_not_null(train, "train");
    check_not_null(test, "test");
    const datasets::Splits splits =
        load_published(required_text(name, "name"), parse_object(options_json, "options_json"));
    auto first = std::make_unique<oribi_dataset>(splits.train);
    *test = new oribi_dataset(splits.test);
    *train = first.release();
  });
}

oribi_status oribi_dataset_read(const char* loader, const char* path, const char* options_json,
                                oribi_dataset** dataset) {
  return interruptible(__func__, [&] {
    check_not_null(dataset, "dataset");
    const std::map<std::string, decltype(&read_image_folder)> loaders{
        {"csv", read_csv}, {"image_folder", read_image_folder}, {"text_folder", read_text_folder}};
    const auto read = oribi::detail::choose("loader", required_text(loader, "loader"), loaders);
    *dataset = new oribi_dataset(read(required_text(path, "path"), parse_object(options_json, "options_json")));
  });
}

oribi_status oribi_dataset_select(const oribi_dataset* dataset, const int64_t* indices, size_t count,
                                  oribi_dataset** selection) {
  return guarded(__func__, [&] {
    check_not_null(selection, "selection");
    check_list(indices, count, "indices");
    *selection = new oribi_dataset(held_by(dataset, "dataset").select({indices, indices + count}));
  });
}

oribi_status oribi_dataset_bucket(const oribi_dataset* dataset, const char* options_json, oribi_dataset** bucketed) {
  return guarded(__func__, [&] {
    check_not_null(bucketed, "bucketed");
    oribi::BucketOptions o;
    read_keys("bucket", parse_object(options_json, "options_json"), {{"lengths", o.lengths}, {"value", o.value}});
    *bucketed = new oribi_dataset(held_by(dataset, "dataset").bucket(o));
  });
}

oribi_status oribi_dataset_timeseries(const oribi_array* series, const oribi_array* targets, const char* options_json,
                                      oribi_dataset** dataset) {
  return guarded(__func__, [&] {
    check_not_null(dataset, "dataset");
    std::int64_t length = 0;
    datasets::TimeseriesOptions o;
    read_keys(
        "timeseries", parse_object(options_json, "options_json"),
        {{"sequence_length", length}, {"sequence_stride", o.sequence_stride}, {"sampling_rate", o.sampling_rate}});
    const oribi::Tensor rows = targets != nullptr ? wrapped(targets, 1, "targets")[0] : oribi::Tensor();
    *dataset = new oribi_dataset(datasets::timeseries(wrapped(series, 1, "series")[0], rows, length, o));
  });
}

oribi_status oribi_pad_sequences(const oribi_array* sequences, size_t count, const char* options_json,
                                 oribi_arrays** padded) {
  return guarded(__func__, [&] {
    check_not_null(padded, "padded");
    datasets::PadOptions o;
    read_keys("pad_sequences", parse_object(options_json, "options_json"),
              {{"maxlen", o.maxlen}, {"padding", o.padding}, {"truncating", o.truncating}, {"value", o.value}});
    *padded = new oribi_arrays(std::vector{datasets::pad_sequences(wrapped(sequences, count, "sequences"), o)});
  });
}

oribi_status oribi_load_image(const char* path, const char* options_json, oribi_arrays** picture) {
  return guarded(__func__, [&] {
    check_not_null(picture, "picture");
    oribi::ImageOptions o;
    read_keys("load_image", parse_object(options_json, "options_json"),
              {{"color_mode", o.color_mode},
               {"image_size", o.image_size},
               {"interpolation", o.interpolation},
               {"crop_to_aspect_ratio", o.crop_to_aspect_ratio},
               {"antialias", o.antialias}});
    *picture = new oribi_arrays(std::vector{oribi::load_image(required_text(path, "path"), o)});
  });
}

oribi_status oribi_dataset_size(const oribi_dataset* dataset, size_t* size) {
  return guarded(__func__, [&] {
    check_not_null(size, "size");
    *size = held_by(dataset, "dataset").size();
  });
}

oribi_status oribi_dataset_arrays(const oribi_dataset* dataset, size_t* input_count, oribi_arrays** arrays) {
  return interruptible(__func__, [&] {
    check_not_null(input_count, "input_count");
    check_not_null(arrays, "arrays");
    const oribi::Sample all = held_by(dataset, "dataset").tensors();
    std::vector<oribi::Tensor> columns = all.inputs();
    for (const oribi::Tensor& target : all.targets()) columns.push_back(target);
    *arrays = new oribi_arrays(std::move(columns));
    *input_count = all.inputs().size();
  });
}

oribi_status oribi_dataset_class_count(const oribi_dataset* dataset, size_t* count) {
  return guarded(__func__, [&] {
    check_not_null(count, "count");
    *count = held_by(dataset, "dataset").class_names().size();
  });
}

oribi_status oribi_dataset_class_name(const oribi_dataset* dataset, size_t index, const char** name) {
  return guarded(__func__, [&] {
    check_not_null(name, "name");
    const std::vector<std::string>& names = held_by(dataset, "dataset").class_names();
    check_index(index, names.size());
    *name = dataset->texts.keep(names[index]);
  });
}

oribi_status oribi_dataset_set_class_names(oribi_dataset* dataset, const char* const* names, size_t count) {
  return guarded(__func__, [&] {
    oribi::Dataset& held = held_by(dataset, "dataset");
    held = held.with_class_names(required_texts(names, count, "names"));
  });
}

oribi_status oribi_dataset_set_column_names(oribi_dataset* dataset, const char* const* inputs, size_t input_count,
                                            const char* const* targets, size_t target_count) {
  return guarded(__func__, [&] {
    oribi::Dataset& held = held_by(dataset, "dataset");
    held = held.with_column_names(required_texts(inputs, input_count, "inputs"),
                                  required_texts(targets, target_count, "targets"));
  });
}
