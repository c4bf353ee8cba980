#include "source.hpp"

#include <algorithm>
#include <map>
#include <string_view>

namespace oribi::opencl {
namespace {

std::string define_line(const std::string& macro, const std::string& text) {
  return "#define " + macro + " " + text + "\n";
}

class SourceWriter {
 public:
  SourceWriter(const Hardware& hardware, bool specialized)
      : specialized_(specialized),
        long_indices_(hardware.always_indexes_in_64_bits),
        definitions_(define_line("LANES", std::to_string(hardware.lanes)) +

                     define_line("SPECIALIZED", specialized ? "1" : "0")) {
    definitions_ += section_text("prelude");
  }

  void add(const Task& task, bool is_last) {
    const std::string id = std::to_string(task_count_++);
    const std::string index_type = long_indices_ || task.needs_long_indices() ? "long" : "int";
    std::string fields;
    std::string values;
    for (const Task::Pointer& pointer : task.pointers) {
      const std::string type =
          (pointer.is_written ? "global " : "global const ") + type_name(pointer.operand.type) + "*";
      fields += "  " + type + " " + pointer.name + ";\n";
      values += "(" + type + ")(" + address(pointer.operand) + "), ";
    }
    for (const Task::Number& number : task.numbers) {
      const std::string type = number.type ? type_name(*number.type) : index_type;
      fields += "  " + type + " " + number.name + ";\n";
      values += converted(type, word(number.word)) + ", ";
    }
    add_definitions(task, id, index_type, fields);

    // The last task has no test, which keeps the number of groups out of a program that serves all shapes.
    const std::string first = std::to_string(signature_.groups) + "L";
    signature_.groups += task.groups;
    local_bytes_ = std::max(local_bytes_, task.local_bytes);
    if (!is_last) calls_ += "if (get_group_id(0) < " + std::to_string(signature_.groups) + "L) ";
    calls_ += "{\n    const Args" + id + " a = {" + values + "};\n    run" + id + "(a, get_group_id(0) - " + first +
              (is_last ? ", shared);\n  }\n" : ", shared);\n  } else ");
  }

  ProgramText finish() {
    const std::size_t memories = signature_.memories.size();
    std::string text = definitions_ + "typedef struct {\n  long offsets[" + std::to_string(memories) + "];\n";
    if (!signature_.words.empty()) text += "  long words[" + std::to_string(signature_.words.size()) + "];\n";
    text += "} Given;\n\nkernel __attribute__((reqd_work_group_size(LANES, 1, 1))) void launch(";
    for (std::size_t i = 0; i < memories; ++i) text += "global uchar* memory" + std::to_string(i) + ", ";
    text += "const Given given) {\n  local long4 shared[" + std::to_string(ceil_div(local_bytes_, 32) + 1) + "];\n  ";
    return {text + calls_ + "}\n", std::move(signature_)};
  }

 private:
  std::string address(const BufferView& operand) {
    std::vector<BufferView>& memories = signature_.memories;
    const auto at = [](std::size_t i) {
      return "memory" + std::to_string(i) + " + given.offsets[" + std::to_string(i) + "]";
    };
    if (!specialized_) {
      memories.push_back(operand);
      return at(memories.size() - 1);
    }
    if (operand.buffer < 0) return "0";
    const std::size_t found = std::ranges::find(memories, operand.buffer, &BufferView::buffer) - memories.begin();
    if (found == memories.size()) memories.push_back({.buffer = operand.buffer});
    return at(found) + " + " + std::to_string(operand.offset) + "L";
  }

  std::string word(std::int64_t bits) {
    if (specialized_) return "(long)" + std::to_string(static_cast<std::uint64_t>(bits)) + "UL";
    signature_.words.push_back(bits);
    return "given.words[" + std::to_string(signature_.words.size() - 1) + "]";
  }

  static std::string converted(const std::string& type, const std::string& word) {
    if (type == "float") return "as_float((int)" + word + ")";
    return type == "double" ? "as_double(" + word + ")" : "(" + type + ")" + word;
  }

  void add_definitions(const Task& task, const std::string& id, const std::string& index_type,
                       const std::string& fields) {
    const std::string type = type_name(task.type);
    std::vector<std::pair<std::string, std::string>> macros{{"Args", "Args" + id},   {"I", index_type},
                                                            {"U", "u" + index_type}, {"T", type},
                                                            {"T2", type + "2"},      {"T4", type + "4"}};
    macros.insert(macros.end(), task.macros.begin(), task.macros.end());
    for (const auto& [macro, text] : macros) definitions_ += define_line(macro, text);
    definitions_ += "typedef struct {\n" + fields + "} Args;\n";
    for (const char letter : task.text) letter == '$' ? definitions_ += id : definitions_ += letter;
    for (const auto& [macro, text] : macros) definitions_ += "#undef " + macro + "\n";
  }

  bool specialized_;
  bool long_indices_;
  std::string definitions_;
  Signature signature_;
  int task_count_ = 0;
  std::int64_t local_bytes_ = 0;
  std::string calls_;
};

}  // namespace

ProgramText write_source(const std::vector<const Task*>& tasks, const Hardware& hardware, bool specialized) {
  SourceWriter writer(hardware, specialized);
  for (const Task* task : tasks) writer.add(*task, task == tasks.back());
  return writer.finish();
}

}  // namespace oribi::opencl
