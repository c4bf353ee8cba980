#include "totals.hpp"

#include <algorithm>

#include "apply.hpp"
#include "metric_rules.hpp"
#include "model_state.hpp"
#include "oribi/autograd.hpp"
#include "oribi/detail/text.hpp"

namespace oribi {
namespace detail {
namespace {

constexpr std::int64_t columns = 4;

/// Every device has this op, also one without float64.
void accumulate_into(const Tensor& sum_and_count, const Tensor& values) {
  apply_all({.op = backend::Op::accumulate, .inputs = {as_floating(stop_gradient(values))}, .state = {sum_and_count}});
}

}  // namespace

Totals::Totals(const Model& model, bool training) : latest_(model.model_state().metric_results) {
  const std::vector<StepResult>& results = objectives_of(model, "a step").results_of(training);
  std::int64_t end = columns * std::ssize(results);
  for (const auto& [name, metric, output, sums] : results) {
    names_.push_back(name);
    if (!metric || metric->rule() == nullptr) continue;
    const Shape shape = sums ? Shape() : model.output()[output].shape();
    const std::int64_t size = sums ? *sums : metric->rule()->size(shape.rank() < 2 ? 1 : shape[-1]);
    places_.emplace(names_.size() - 1, Place{*metric, end, size});
    end += size;
  }
  sums_ = zeros({(end + columns - 1) / columns, columns}, DType::float64, model.device());
}

std::optional<std::int64_t> Totals::row_of(const StepResult& result) const {
  if (listed_ != nullptr) {
    const auto earlier = std::ranges::find(*listed_, result.name, &StepResult::name);
    if (earlier == listed_->end()) {
      listed_->insert(result.name == "loss" ? listed_->begin() : listed_->end(), result);
    } else if (earlier->sums != result.sums) {
      fail("two different results are named '", result.name, "'");
    }
    return std::nullopt;
  }
  const auto found = std::ranges::find(names_, result.name);
  if (found == names_.end()) fail("every step must report the same results, but the first had no '", result.name, "'");
  return found - names_.begin();
}

void Totals::add(const StepResult& result, const Tensor& values) const {
  if (const auto row = row_of(result)) accumulate_into(sums_[*row].rows(0, 2), values);
}

void Totals::add(const StepResult& result, const Tensor& values, const Tensor& weights) const {
  add(result, where(weights, values * weights, 0));
  if (const auto row = row_of(result)) accumulate_into(sums_[*row].rows(2, columns), weights);
}

void Totals::resume_from(const Tensor& saved) const {
  if (!saved.defined() || saved.rank() != 2 || saved.shape()[0] != sums_.shape()[0] || saved.shape()[1] > columns)
    return;
  // Files of the first release have only two columns.
  const Tensor known = cast(saved.to(Device()), DType::float64);
  const Tensor all = zeros(sums_.shape(), DType::float64);
  for (std::int64_t i = 0; i < all.shape()[0]; ++i) all[i].rows(0, known.shape()[1]).assign(known[i]);
  sums_.assign(all);
}

void Totals::add_sums(StepResult result, const Tensor& sums) const {
  result.sums = sums.size();
  const std::optional<std::int64_t> row = row_of(result);
  if (!row) return;
  const Place& place = places_.at(*row);
  const Tensor own = reshape(sums_, {-1}).rows(place.start, place.start + place.size);
  apply_all({.op = backend::Op::blend,
             .inputs = {cast(stop_gradient(sums), DType::float64)},
             .attributes = attributes(backend::Blend{1, 1}),
             .state = {own}});
}

void Totals::reset() const { sums_.assign(zeros(sums_.shape(), DType::float64)); }

void Totals::read(const Tensor& copy, Logs& logs) const {
  const double* rows = copy.data<double>();
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (const auto found = places_.find(i); found != places_.end()) {
      const auto& [metric, start, size] = found->second;
      const Tensor result = metric.result_of(Tensor({size}, std::vector(rows + start, rows + start + size)));
      if (metric.rule()->is_logged) logs.set(names_[i], (result.rank() == 0 ? result : mean(result)).item());
      (*latest_)[names_[i]] = result;
      continue;
    }
    const double* row = rows + (columns * i);
    const bool is_weighted = row[3] > 0;
    logs.set(names_[i], is_weighted ? ratio_or_zero(row[0], row[2]) : row[0] / row[1]);
    (*latest_)[names_[i]] = logs[names_[i]];
  }
}

Logs Totals::means() const {
  Logs logs;
  read(sums_.to(Device()), logs);
  return logs;
}

}  // namespace detail

Tensor Model::metric_result(const std::string& name) const {
  if (model_->metric_results->empty()) detail::fail(this->name(), " has no results before evaluate or fit");
  const auto result = detail::choose("result", name, *model_->metric_results);
  const double* mean = std::get_if<double>(&result);
  return mean != nullptr ? detail::result_of({*mean}) : std::get<Tensor>(result).clone();
}

}  // namespace oribi
