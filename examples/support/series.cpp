#include "series.hpp"

#include <algorithm>
#include <iostream>

#include "command_line/compute_flags.hpp"
#include "command_line/output.hpp"
#include "command_line/start.hpp"
#include "flags.hpp"
#include "oribi/detail/settings_text.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/random.hpp"
#include "oribi/settings.hpp"

namespace example {
namespace {

std::string outcome_text(double seconds, double accuracy) {
  return oribi::detail::fixed_text(seconds, 3) + " s, " + oribi::detail::fixed_text(100 * accuracy, 2) + "% right\n";
}

}  // namespace

int run_series(int argc, char** argv, const std::function<Outcome(const Attempt&)>& train) {
  const std::vector<std::string> words = cli::start_program(argc, argv);
  const std::string& program = words.front();
  return cli::exit_status_of(program_name(program), [&] {
    oribi::datasets::Options data;
    std::optional<std::int64_t> seed;
    std::optional<std::int64_t> runs;
    std::optional<std::int64_t> epochs;
    bool as_published = false;
    bool json = false;
    cli::ComputeFlags compute;
    const std::vector<cli::Flag> flags{
        cli::text_flag("--data", "DIR", "read DIR/cifar10, and never download", data.directory),
        cli::seed_flag(seed),
        cli::count_flag("--runs", "how many, each with the next seed; 1 by default", runs),
        cli::count_flag("--epochs", "in place of the recipe's", epochs),
        cli::count_flag("--limit", "train on N samples", data.limit),
        cli::count_flag("--val-limit", "test on N samples", data.test_limit),
        cli::switch_flag("--published", "follow the recipe as its authors published it", as_published),
        cli::switch_flag("--json", "print one JSON object a run; all else goes to standard error", json)};
    const cli::Syntax syntax{.usage = program_name(program) + " [flags]", .flags = flags + compute.flags("bf16")};
    if (cli::Arguments({program}, {words.begin() + 1, words.end()}, syntax).has("--help")) {
      std::cout << syntax.help_text();
      return;
    }
    compute.apply();
    oribi::detail::configure_defaults({.precision = oribi::default_device().is_cpu() ? "fp32" : "bf16"});
    const Attempt attempt{oribi::datasets::cifar10(data), epochs, as_published};
    std::ostream& log = json ? std::cerr : std::cout;
    log << "Training on " << oribi::default_device().description() << '\n';
    std::vector<double> times;
    double accuracies = 0;
    for (std::int64_t run = 0; run < runs.value_or(1); ++run) {
      const std::int64_t own_seed = seed.value_or(0) + run;
      oribi::set_random_seed(own_seed);
      const auto [seconds, accuracy] = train(attempt);
      if (json) cli::print_json({{"seed", own_seed}, {"seconds", seconds}, {"val_accuracy", accuracy}});
      if (!json) log << "Seed " << own_seed << ": " << outcome_text(seconds, accuracy) << std::flush;
      times.push_back(seconds);
      accuracies += accuracy;
    }
    std::ranges::sort(times);
    const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
    log << "Median and mean: " << outcome_text(median, accuracies / static_cast<double>(times.size()));
  });
}

}  // namespace example
