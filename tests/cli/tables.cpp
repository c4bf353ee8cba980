// The net that train makes for a table.
#include <array>
#include <cmath>

#include "cli/program.hpp"

namespace oribi::testing {
namespace {

std::string put_table(const Workspace& files, const std::string& name, const std::string& text) {
  detail::write_file(files / name, text);
  return files / name;
}

/// An order is late if two of these hold: it goes north, weighs over 50, has no weight, or its note says "fragile".
std::string orders_table(int count) {
  Random random(1);
  std::string table = "order_id,shop,code,region,items,kg,note,late\n";
  for (int row = 0; row < count; ++row) {
    const std::int64_t region = random.integer(0, 3);
    const std::int64_t kg = random.integer(-20, 100);
    const bool is_fragile = random.integer(0, 2) == 1;
    const int signs = (region == 0 ? 1 : 0) + (kg < 0 || kg > 50 ? 1 : 0) + (is_fragile ? 1 : 0);
    table +=
        detail::text(row, ",main,x", row, ',', std::array{"north", "south", "NA"}.at(region), ',',
                     std::array{"1", "2", "3+"}.at(row % 3), ',', kg < 0 ? "" : detail::text(kg), ",the box ",
                     random.integer(0, 9), is_fragile ? " is fragile," : " is solid,", signs > 1 ? "yes" : "no", '\n');
  }
  return table;
}

TEST_CASE("train: a net for mixed columns says how it takes each, and predicts from the raw table") {
  const Workspace files;
  const std::string table = put_table(files, "a.csv", orders_table(300) + "300,main,x,north,1,1,a,\n");
  const std::string saved = files / "m.safetensors";
  const Outcome outcome = run_oribi({"train", "--csv", table, "--label", "late", "--save", saved, "--epochs", "12"});
  for (const char* line : {"order_id: left out, since it numbers", "shop: left out, since all values are the same",
                           "code: left out, since nearly all values differ", "region: category, 2 values; ",
                           "items: category, 3 values", "kg: number, from 0 to 99; ", "note: text, about 4 words"}) {
    CHECK_MESSAGE(mentions(outcome.out, line), line);
  }
  CHECK(mentions(outcome.err, "without a label are left out: 1, the first on line 302"));

  const auto printed = [&](const std::string& model, const char* rows) {
    return run_oribi({"predict", model, put_table(files, "b.csv", detail::text("note,kg,items,region\n", rows)),
                      "--top", "1"})
        .out;
  };
  CHECK(printed(saved, "box 1 is solid,,1,north\n").starts_with("0\tyes"));
  CHECK(printed(saved, "box 1 is solid,20,1,north\n").starts_with("0\tno"));
  CHECK(printed(saved, "a fragile vase,90,7,west\n").starts_with("0\tyes"));
  const std::string told =
      run_oribi({"predict", saved, put_table(files, "c.csv", "note,kg,items,region\na,1,1,west\n,7,,\n")}).err;
  CHECK(mentions(told, "region: cells of the file that the model takes as unknown: 1, such as \"west\""));
  CHECK(mentions(told, "is gaps: 1, the first on line 3"));
  const std::string expected = printed(saved, "box,,2,\nbox,60,2,south\n");
  CHECK(printed(saved, "box,NA,2,?\nbox,60, 2, south \n") == expected);
  CHECK(load_model(saved).predict(datasets::csv(files / "b.csv")).shape() == Shape{2, 2});
  CHECK(run_oribi({"evaluate", saved, "--csv", table, "--label", "late", "--json"})
            .objects()
            .at(0)["accuracy"]
            .as_number() > 0.95);

  const std::string resumed = files / "r.safetensors";
  run_oribi({"train", "--csv", table, "--label", "late", "--save", resumed, "--epochs", "5"});
  run_oribi({"train", "--csv", table, "--label", "late", "--resume", resumed, "--save", resumed, "--epochs", "12",
             "--batch-size", "18"});
  CHECK(same_bits(load_model(resumed).weights(), load_model(saved).weights()));
#ifdef ORIBI_CLI_HAS_KERAS
  run_oribi({"train", "--csv", table, "--label", "late", "--save", files / "m.keras", "--epochs", "12"});
  CHECK(printed(files / "m.keras", "box,NA,2,?\nbox,60, 2, south \n") == expected);
#endif
  CHECK(mentions(run_oribi({"train", "--csv", table, "--label", "late", "--column", "order_id", "--epochs", "1"}).out,
                 "order_id: number"));
  check_refused({"train", "--csv", table, "--label", "order_id"}, 1, {"301 different labels", "--target"});
}

TEST_CASE("train: a net for quantities learns them in any units, also without a header") {
  const Workspace files;
  const std::string saved = files / "m.safetensors";
  for (const double unit : {1e-9, 1e9}) {
    std::string rows;
    for (int x = 0; x < 100; ++x) rows += detail::text(x * unit, ',', (x + 1000) * unit, ',', -x * unit, '\n');
    const bool has_header = unit > 1;
    const Words form = has_header ? Words() : Words{"--no-header"};
    run_oribi(Words{"train", "--csv", put_table(files, "a.csv", (has_header ? "x,up,down\n" : "") + rows), "--save",
                    saved, "--target", has_header ? "up" : "2", "--target", has_header ? "down" : "3"} +
              form);
    const std::string one = put_table(files, "b.csv", detail::text(has_header ? "x\n" : "", 70 * unit, '\n'));
    const std::vector<Config> top =
        run_oribi(Words{"predict", saved, one, "--json"} + form).objects().at(0)["top"].items();
    CHECK(std::abs(top.at(0)["score"].as_number() / unit - 1070) < 4);
    CHECK(std::abs(top.at(1)["score"].as_number() / unit + 70) < 4);
    if (has_header) CHECK(top.at(1)["name"] == "down");
  }
  check_refused({"train", "--csv", put_table(files, "c.csv", "x,y\n1,1\n1,2\n"), "--target", "y"}, 1,
                {"no column to learn from"});
  check_refused({"train", "--csv", put_table(files, "d.csv", "x,y\n1,1\n2,2\n3o,3\n"), "--target", "y"}, 1,
                {"line 4", "not a number"});
}

TEST_CASE("train: what is a gap depends on what else a column holds") {
  const Workspace files;
  const std::string table = put_table(files, "a.csv",
                                      "sign,x,time,y,word,one\n+,None,1700000000,0,a,1\n-,None,1700000001,1,NA,1\n,1,"
                                      "1700000900,1,a,1\n+,2,1700000003,NA,a,1\n");
  const std::string saved = files / "m.safetensors";
  const Outcome numbers = run_oribi({"train", "--csv", table, "--label", "y", "--epochs", "1", "--save", saved});
  for (const char* line : {"sign: category, 2 values; 1 gap", "x: number, from 1 to 1; 2 gaps", "steps of 128"})
    CHECK_MESSAGE(mentions(numbers.out, line), line);
  CHECK(mentions(numbers.err, "without a label are left out: 1"));
  CHECK(load_model(saved).class_names() == std::vector<std::string>{"0", "1"});
  CHECK(mentions(run_oribi({"train", "--csv", table, "--label", "word", "--epochs", "1"}).err, "taken for a class"));
  check_refused({"train", "--csv", table, "--target", "one"}, 1, {"the same in all rows"});
  check_refused({"evaluate", saved, "--csv", table, "--label", "sign"}, 2, {"is an input of the model"});
}

}  // namespace
}  // namespace oribi::testing
