#include <string>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "model/graph_summary.h"
#include "model/model.h"
#include "rules/policy/applicability.h"

namespace modellint {
namespace {

constexpr Option<std::vector<Pattern>> kOpsAllowedWide{
    "allow", "The ops that may be wider, such as `QUANTIZE` and `DEQUANTIZE` for float32 inputs and outputs."};

void ComputesIn8Bits(const Model& model, Reporter& out) {
  if (!CanApplyPolicy(model, PolicyNeed::kDevice, out)) return;
  const auto* allowed = out.Get(kOpsAllowedWide);
  for (const GraphSummary& graph : model.Graphs()) {
    if (!graph.device) continue;
    for (const auto& [use, dtype] : graph.device->wide_ops) {
      if (allowed != nullptr && MatchesAny(*allowed, use.op)) continue;
      out.Add(use.first, use.op, "{} ({}) {} in {}, but the policy asks for 8 bits", use.first_user, use.op,
              use.count > 1 ? fmt::format("and {} more like it compute", use.count - 1) : "computes", TypeName(dtype));
    }
  }
}

constexpr Rule kPolicyDeviceRules[] = {
    {
        .id = "policy/fully-8-bit",
        .summary = "A `.tflite` model is not quantized throughout.",
        .details = "An operator reads or writes a floating-point tensor, or a 16-bit activation. The Edge TPU and most "
                   "NPUs and microcontrollers take 8-bit models only, and the converter leaves in float32 what it "
                   "cannot quantize. Shapes, indices, biases and an LSTM's state may be wider. There is one finding "
                   "for each op, whose name is the subject. The rule is off until the config gives it a severity.",
        .help = "convert with a representative dataset, TFLITE_BUILTINS_INT8, and 8-bit input and output types",
        .check = ComputesIn8Bits,
        .options = {kOpsAllowedWide},
        .on_by_default = false,
    },
};

}  // namespace

RuleTable PolicyDeviceRules() { return kPolicyDeviceRules; }

}  // namespace modellint
