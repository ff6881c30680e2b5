// Runs tflite_kernels.txt, which says how it is written. With MODELLINT_KERNEL_MODELS set to a folder, the models stay
// there, so that the real interpreter can be asked about them.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <re2/re2.h>
#include <nlohmann/json.hpp>

#include "base/disk.h"
#include "base/text.h"
#include "formats/tflite/kernels/kernel_table.h"
#include "formats/tflite/runtimes/op_releases.h"
#include "formats/tflite/tflite_model.h"
#include "tests/support/encoders.h"
#include "tests/support/paths.h"

namespace modellint {
namespace {

using KernelJson = nlohmann::json;

std::vector<std::string> KernelLines() {
  std::vector<std::string> lines;
  std::ifstream file(SourcePath("tests/tflite_kernels.txt"));
  for (std::string line; std::getline(file, line);) {
    if (!line.empty() && !line.starts_with('#')) lines.push_back(line);
  }
  return lines;
}

KernelJson KernelConstant(const std::string& type, const KernelJson& shape, const std::string& values) {
  const std::map<std::string, std::string> lists = {{"i8", "int8"},   {"u8", "int8"},   {"i16", "int16"},
                                                    {"i32", "int32"}, {"i64", "int64"}, {"f32", "float32"}};
  const auto count = static_cast<size_t>(shapes::Product(shape.get<std::vector<int64_t>>()));
  return {{lists.at(type),
           values.empty() ? KernelJson(std::vector<int>(count, 1)) : KernelJson::parse("[" + values + "]")}};
}

void AddKernelOperand(std::string_view word, const char* side, KernelJson& model) {
  static const RE2 pattern(R"((?:-|(\w+)\[([^\]]*)\](?:@([^,]+),(-?\d+))?(=[-\d,]*)?(!)?)(?:\*(\d+))?)");
  static const std::map<std::string, int> types = {{"f32", 0},  {"f16", 1},   {"i32", 2},  {"u8", 3},   {"i64", 4},
                                                   {"str", 5},  {"bool", 6},  {"i16", 7},  {"c64", 8},  {"i8", 9},
                                                   {"f64", 10}, {"c128", 11}, {"u64", 12}, {"res", 13}, {"u32", 15}};
  std::string type, shape, scale, zero, values, variable, count;
  ASSERT_TRUE(RE2::FullMatch(std::string(word), pattern, &type, &shape, &scale, &zero, &values, &variable, &count))
      << word;
  KernelJson& graph = model["subgraphs"][0];
  for (int i = 0; i < ParseNumber<int>(count).value_or(1); ++i) {
    const int index = type.empty() ? -1 : static_cast<int>(graph["tensors"].size());
    graph["operators"][0][side].push_back(index);
    if (type.empty()) continue;
    KernelJson tensor = {{"type", types.at(type)}, {"is_variable", !variable.empty()}};
    tensor["shape"] = KernelJson::parse(shape == "?" ? "[1]" : "[" + shape + "]");
    if (shape == "?") tensor["name"] = "open";
    if (!scale.empty()) tensor["quantization"] = {{"scale", {std::stod(scale)}}, {"zero_point", {std::stoi(zero)}}};
    if (!values.empty()) {
      tensor["buffer"] = model["buffers"].size();
      model["buffers"].push_back(KernelConstant(type, tensor["shape"], values.substr(1)));
    } else if (variable.empty()) {
      graph[side].push_back(index);
    }
    graph["tensors"].push_back(tensor);
  }
}

// Of "NAME OPTIONS | INPUTS -> OUTPUTS".
std::string KernelModel(std::string_view text) {
  KernelJson model = KernelJson::parse(R"({"buffers": [{}], "subgraphs": [{"tensors": [], "operators": [{}]}]})");
  const char* side = nullptr;
  for (const std::string_view word : Split(text, ' ')) {
    if (word.empty()) continue;
    if (word == "|" || word == "->") {
      side = word == "|" ? "inputs" : "outputs";
    } else if (side != nullptr) {
      AddKernelOperand(word, side, model);
    } else if (const size_t equals = word.find('='); equals != std::string_view::npos) {
      model["subgraphs"][0]["operators"][0]["options"][std::string(word.substr(0, equals))] =
          KernelJson::parse(word.substr(equals + 1));
    } else {
      model["operator_codes"][0]["builtin_code"] = word;
    }
  }
  return model.dump();
}

// The kernel's refusal, or else what is wrong with the outputs that it works out; empty if all is well.
std::string PrepareKernelLine(std::string_view text, const std::string& label) {
  const char* keep = std::getenv("MODELLINT_KERNEL_MODELS");
  const std::string path =
      (keep != nullptr ? std::string(keep) + "/" : testing::TempDir() + std::to_string(getpid())) + label + ".tflite";
  const Result<EncodedFiles> files = EncodeTflite(path, KernelModel(text));
  if (!files) return files.error().message;
  std::ofstream(path, std::ios::binary) << files->at(path);
  const TfliteReading reading(Disk(), path);
  if (keep == nullptr) std::remove(path.c_str());
  if (!reading.model) return "malformed";
  const TfliteModel& model = *reading.model;
  std::vector<kernels::Operand> operands;
  for (const TfliteTensor& tensor : model.subgraphs[0].tensors) {
    operands.push_back({&tensor, static_cast<int32_t>(operands.size()), kernels::TypeWithCode(tensor.type),
                        tensor.shape, model.buffers[tensor.buffer]});
  }
  kernels::Call op(*model.file, model.subgraphs[0].operators[0], operands, false);
  kernels::Prepare(*kernels::FindKernel(model.opcodes[0].Name()), op);
  op.Finish();
  if (op.objection())
    return (op.objection()->by == kernels::Refuser::kNeither ? "a mere doubt: " : "") + op.objection()->reason;
  for (size_t i = 0; i < op.output_count(); ++i) {
    const kernels::Operand& output = op.Out(i);
    const auto wanted = output.tensor->name == "open" ? std::nullopt : std::optional(output.tensor->shape);
    if (output.dims != wanted || output.type != output.tensor->type) {
      return fmt::format("output {} is {} {}", i, kernels::TypeText(output.type),
                         output.dims ? kernels::ValuesText(*output.dims) : "[?]");
    }
  }
  return "";
}

TEST(TfliteKernels, TakeSoundOperatorsAndRefuseBrokenOnes) {
  const RE2 edit(R"(\s*(?:(.*?)\s*=>\s*(.*?))?\s*: (.*?)\s*)");
  int number = 0;
  for (const std::string& line : KernelLines()) {
    SCOPED_TRACE(line);
    const std::vector<std::string_view> columns = Split(line, '|');
    ASSERT_GE(columns.size(), 3U);
    const std::string sound = fmt::format("{}|{}", columns[0], columns[1]);
    const std::string label = fmt::format("{}-{}", line.substr(0, line.find(' ')), ++number);
    for (size_t i = 2; i < columns.size(); ++i) {
      std::string before, after, refusal;
      ASSERT_TRUE(RE2::FullMatch(std::string(columns[i]), edit, &before, &after, &refusal));
      // The short form cannot write a sound DENSIFY.
      if (i == 2 && !before.empty()) {
        EXPECT_EQ(PrepareKernelLine(sound, label), "");
      }
      std::string broken = sound;
      ASSERT_NE(broken.find(before), std::string::npos);
      broken.replace(broken.find(before), before.size(), after);
      const std::string said = PrepareKernelLine(broken, fmt::format("{}.broken{}", label, i - 1));
      EXPECT_TRUE(Contains(said, refusal) && !said.starts_with("a mere")) << said;
    }
  }
}

TEST(TfliteKernels, EachRowHasALineAndNamesABuiltin) {
  std::set<std::string> tested;
  for (const std::string& line : KernelLines()) tested.insert(line.substr(0, line.find(' ')));
  std::set<std::string> rows;
  for (const kernels::Kernel* kernel : kernels::AllKernels()) {
    EXPECT_TRUE(rows.emplace(kernel->name).second) << kernel->name;
    EXPECT_EQ(std::ranges::count(TfliteBuiltinNames(), kernel->name), 1) << kernel->name;
  }
  EXPECT_EQ(rows, tested);
}

TEST(TfliteKernels, EachOperatorOfTheRuntimeHasARow) {
  for (int32_t code = 0; code < std::ssize(TfliteBuiltinNames()); ++code) {
    const TfliteOpcode opcode{.builtin = code, .custom = ""};
    const bool offered = std::ranges::any_of(ReleasesOfTfliteOp(opcode), [](std::string_view release) {
      return release != "-" && RuntimeReaches(kNewestTfliteRuntime, release);
    });
    EXPECT_EQ(kernels::FindKernel(opcode.Name()) != nullptr, offered) << opcode.Name();
  }
}

}  // namespace
}  // namespace modellint
