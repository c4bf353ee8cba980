// Sequences brought to one length: windows over a long one, and padding for many short ones.
#include <algorithm>

#include "oribi/autograd.hpp"
#include "oribi/datasets.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/ops.hpp"

namespace oribi::datasets {
namespace {

using detail::fail;

class Windows final : public DataSource {
 public:
  Windows(Tensor series, Tensor targets, std::int64_t span, const TimeseriesOptions& options)
      : series_(std::move(series)), targets_(std::move(targets)), span_(span), options_(options) {}

  std::int64_t size() const override {
    const std::int64_t starts = series_.shape()[0] - span_ + 1;
    return (((targets_.defined() ? std::min(starts, targets_.shape()[0]) : starts) - 1) / options_.sequence_stride) + 1;
  }

  Sample get(std::int64_t index, const ReadContext& /*context*/) const override {
    const std::int64_t start = index * options_.sequence_stride;
    const Tensor steps = series_.rows(start, start + span_);
    return {options_.sampling_rate == 1 ? steps : slice(steps, 0, 0, span_, options_.sampling_rate),
            targets_.defined() ? targets_[start] : Tensor()};
  }

 private:
  Tensor series_, targets_;
  std::int64_t span_;
  TimeseriesOptions options_;
};

bool has_steps(const Tensor& values) { return values.defined() && values.rank() > 0 && values.shape()[0] > 0; }

bool is_at_start(const char* option, const std::string& side) {
  if (side != "pre" && side != "post") fail("pad_sequences: ", option, " is 'pre' or 'post', not '", side, "'");
  return side == "pre";
}

}  // namespace

Dataset timeseries(const Tensor& series, const Tensor& targets, std::int64_t sequence_length,
                   const TimeseriesOptions& options) {
  if (!has_steps(series)) fail("timeseries: the series has no steps; they lie along its first axis");
  if (targets.defined() && !has_steps(targets)) fail("timeseries: the targets have no rows");
  for (const auto& [name, value] :
       {std::pair("sequence_length", sequence_length), std::pair("sequence_stride", options.sequence_stride),
        std::pair("sampling_rate", options.sampling_rate)}) {
    if (value < 1) fail("timeseries: ", name, " must be 1 or more, not ", value);
  }
  const std::int64_t steps = series.shape()[0];
  if (sequence_length - 1 > (steps - 1) / options.sampling_rate) {
    fail("timeseries: a window of ", sequence_length, " steps, ", options.sampling_rate,
         " apart, does not fit in a series of shape ", series.shape());
  }
  return Dataset(std::make_shared<Windows>(series.to(Device()), targets.defined() ? targets.to(Device()) : targets,
                                           ((sequence_length - 1) * options.sampling_rate) + 1, options));
}

Tensor pad_sequences(const std::vector<Tensor>& sequences, const PadOptions& options) {
  const bool pads_start = is_at_start("padding", options.padding);
  const bool cuts_start = is_at_start("truncating", options.truncating);
  if (options.maxlen.value_or(1) < 1) fail("pad_sequences: maxlen must be 1 or more, not ", options.maxlen.value_or(1));
  for (std::size_t i = 0; i < sequences.size(); ++i) {
    if (!sequences[i].defined() || sequences[i].rank() == 0)
      fail("pad_sequences: sequence ", i, " has no axis of steps");
  }
  auto first = std::ranges::find_if(sequences, has_steps);
  if (first == sequences.end() && options.maxlen) first = sequences.begin();
  if (first == sequences.end()) fail("pad_sequences: none of the ", sequences.size(), " sequences has a step");
  if (first->dtype() == DType::string) fail("pad_sequences: takes numbers; TextVectorization pads texts");
  const Shape step = first->shape().erase(0);
  std::int64_t longest = 0;
  for (std::size_t i = 0; i < sequences.size(); ++i) {
    const Tensor& own = sequences[i];
    if (has_steps(own) && (own.shape().erase(0) != step || own.dtype() != first->dtype())) {
      fail("pad_sequences: sequence ", i, " is ", own.dtype(), own.shape(), ", whose steps are unlike those of ",
           first->dtype(), first->shape());
    }
    longest = std::max(longest, own.shape()[0]);
  }

  const std::int64_t length = options.maxlen.value_or(longest);
  Tensor padded =
      full(step.insert(0, length).insert(0, std::ssize(sequences)), options.value, first->dtype(), Device());
  for (std::int64_t i = 0; i < std::ssize(sequences); ++i) {
    const Tensor& own = sequences[i];
    const std::int64_t kept = std::min(own.shape()[0], length);
    if (kept == 0) continue;
    const std::int64_t from = cuts_start ? own.shape()[0] - kept : 0;
    const std::int64_t to = pads_start ? length - kept : 0;
    padded[i].rows(to, to + kept).assign(stop_gradient(own).rows(from, from + kept));
  }
  return padded;
}

}  // namespace oribi::datasets
