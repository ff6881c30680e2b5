#include "formats/tflite/kernels/simulation.h"

#include <algorithm>

#include "base/limits.h"
#include "formats/tflite/runtimes/op_releases.h"
#include "model/shape.h"

namespace modellint::kernels {
namespace {

int64_t WorkFor(const TfliteSubgraph& subgraph) {
  int64_t work = 1 + std::ssize(subgraph.tensors) + std::ssize(subgraph.inputs) + std::ssize(subgraph.outputs);
  for (const TfliteOperator& op : subgraph.operators) work += 1 + std::ssize(op.inputs) + std::ssize(op.outputs);
  return work;
}

// A later version may take what this release's kernel refuses.
const Kernel* KernelOfCode(const TfliteOpcode& code, bool micro) {
  if (code.is_custom()) return nullptr;
  const std::string_view release = FirstReleaseWith(code);
  const bool is_known = micro || (!release.empty() && RuntimeReaches(kNewestTfliteRuntime, release));
  return is_known ? FindKernel(code.Name()) : nullptr;
}

bool IsUnderstood(const Operand& operand) {
  return operand.tensor == nullptr || (operand.type != kUnknownType && operand.tensor->quantization_details == 0);
}

void FeedInput(Operand& input, std::optional<int64_t> batch) {
  const std::vector<int64_t>& signature = input.tensor->shape_signature;
  for (size_t i = 0; i < signature.size() && input.dims && signature.size() == input.dims->size(); ++i) {
    if (signature[i] != -1) continue;
    const bool is_batch = i == 0 && signature.size() > 1;
    (is_batch ? input.has_free_batch : input.has_free_size) = true;
    if (is_batch && batch) input.dims->front() = *batch;
  }
}

}  // namespace

Simulation::Simulation(const TfliteModel& model, bool micro, std::optional<int64_t> batch)
    : model_(model),
      micro_(micro),
      batch_(batch),
      resources_(std::ranges::any_of(model.signatures, &TfliteSignature::subgraph)) {
  for (const TfliteOpcode& code : model.opcodes) kernels_.push_back(KernelOfCode(code, micro));
  constexpr int64_t kVisitsOfEach = 16;
  constexpr int64_t kSpareVisits = 100000;
  budget_ = kSpareVisits;
  for (const TfliteSubgraph& subgraph : model.subgraphs) budget_ += kVisitsOfEach * WorkFor(subgraph);
}

Objections Simulation::Run() {
  std::set<size_t> entries = {0};
  for (const TfliteSignature& signature : model_.signatures) {
    if (!micro_) entries.insert(signature.subgraph);
  }
  for (const size_t entry : entries) RunEntry(entry);
  for (PlacedObjection& read : resources_.UnsetReads(model_)) found_.push_back(std::move(read));
  return std::move(found_);
}

const DataFlow& Simulation::FlowOf(size_t subgraph) {
  return flows_.try_emplace(subgraph, model_, subgraph).first->second;
}

Simulation::Frame Simulation::NewFrame(size_t subgraph) const {
  Frame frame{subgraph, {}};
  const bool compressed = model_.IsCompressed();
  frame.tensors.reserve(model_.subgraphs[subgraph].tensors.size());
  for (const TfliteTensor& tensor : model_.subgraphs[subgraph].tensors) {
    Operand operand{&tensor, static_cast<int32_t>(frame.tensors.size()), TypeWithCode(tensor.type)};
    const bool is_sound =
        RankOf(tensor.shape) <= kMaxRank && std::ranges::all_of(tensor.shape, [](int64_t size) { return size >= 0; });
    if (is_sound) operand.dims = tensor.shape;
    if (model_.StoredBytes(tensor) > 0) operand.data = model_.buffers[tensor.buffer];
    if (tensor.is_external || (compressed && operand.is_constant())) operand.type = kUnknownType;
    frame.tensors.push_back(std::move(operand));
  }
  return frame;
}

void Simulation::RunEntry(size_t subgraph) {
  resources_.StartEntry();
  Frame frame = NewFrame(subgraph);
  for (const int32_t index : model_.subgraphs[subgraph].inputs) {
    if (index < 0) continue;
    Operand& input = frame.tensors[static_cast<size_t>(index)];
    FeedInput(input, batch_);
    if (!input.is_constant() && (input.dims || RankOf(input.tensor->shape) > kMaxRank)) continue;
    const Objection objection =
        input.is_constant()
            ? Objection{Defect::kDataFlow, Refuser::kBoth, "is an input, but has constant data, which cannot be set"}
            : Objection{Defect::kDeclaration, Refuser::kBoth,
                        "is an input with the shape " + ValuesText(input.tensor->shape)};
    found_.push_back(AboutTensor(model_, subgraph, static_cast<size_t>(index), objection));
  }
  RunFrame(std::move(frame));
}

Simulation::Results Simulation::RunFrame(Frame frame) {
  const TfliteSubgraph& subgraph = model_.subgraphs[frame.subgraph];
  budget_ -= WorkFor(subgraph);
  stack_.push_back(frame.subgraph);
  for (size_t i = 0; i < subgraph.operators.size(); ++i) RunOperator(frame, i);
  CheckOutputs(frame);
  stack_.pop_back();
  Results results{{}, frame.is_dynamic};
  for (const int32_t index : subgraph.outputs) {
    results.outputs.push_back(index >= 0 ? frame.tensors[static_cast<size_t>(index)] : Operand());
  }
  return results;
}

void Simulation::CheckOutputs(Frame& frame) {
  const TfliteSubgraph& subgraph = model_.subgraphs[frame.subgraph];
  for (const int32_t index : subgraph.outputs) {
    if (frame.has_failed || index < 0 || !FlowOf(frame.subgraph).LacksData(static_cast<size_t>(index))) continue;
    frame.has_failed = true;
    if (!reported_operators_.emplace(frame.subgraph, subgraph.operators.size()).second) return;
    found_.push_back(AboutTensor(model_, frame.subgraph, static_cast<size_t>(index),
                                 {Defect::kDataFlow, Refuser::kBoth, "is an output, but no operator writes it", true}));
    found_.back().in_branch = frame.in_branch;
  }
}

void Simulation::RunOperator(Frame& frame, size_t position) {
  const TfliteOperator& def = model_.subgraphs[frame.subgraph].operators[position];
  const Kernel* kernel = kernels_[def.opcode];
  Call op(*model_.file, def, frame.tensors, micro_);
  bool understood = kernel != nullptr && CheckArity(*kernel, op);
  bool has_handle = false;
  for (size_t i = 0; i < op.input_count(); ++i) {
    understood &= IsUnderstood(op.In(i));
    has_handle |= op.In(i).type == kResource;
  }
  for (size_t i = 0; i < op.output_count(); ++i) understood &= IsUnderstood(op.Out(i));
  if (understood) {
    const DataFlow& flow = FlowOf(frame.subgraph);
    if (!frame.has_failed) flow.CheckReads(position, kernel->name, op);
    if (op.ok()) Prepare(*kernel, op);
    if (op.ok()) FollowCalls(frame, kernel->name, op);
    if (op.ok()) resources_.Follow(kernel->name, op, frame.subgraph, position, frame.in_branch);
    if (op.ok() && !frame.has_failed) flow.CheckWrites(position, kernel->name, op);
  }
  if ((!understood || !op.ok()) && (has_handle || !def.options.subgraphs.empty())) resources_.LoseTrack();
  if (op.objection()) Record(frame, position, op);
  const bool unpacks = understood && (kernel->name == "DEQUANTIZE" || kernel->name == "DENSIFY") &&
                       (op.In(0).is_constant() || op.In(0).is_unpacked);
  op.Finish();
  // A kernel might have given an output another type.
  NoteOutputs(frame, op, unpacks, /*has_known_types=*/kernel == nullptr || understood);
}

void Simulation::NoteOutputs(Frame& frame, const Call& op, bool unpacks, bool has_known_types) {
  for (size_t i = 0; i < op.output_count(); ++i) {
    if (op.Out(i).tensor == nullptr) continue;
    Operand& output = frame.tensors[static_cast<size_t>(op.Out(i).index)];
    output.is_unpacked = unpacks;
    const Shape recorded(output.tensor->declared_shape());
    if (batch_ && output.dims && !output.has_made_up_size && output.tensor->has_rank) {
      fits_records_ &= recorded.CompatibleWith(Shape(*output.dims));
    }
    if (!has_known_types) output.type = kUnknownType;
    frame.is_dynamic |= !output.dims || output.has_made_up_size ||
                        (op.sized_at_run_time() && !output.values && output.type != kResource);
  }
}

void Simulation::Record(Frame& frame, size_t position, const Call& op) {
  Objection objection = *op.objection();
  bool free_batch = false;
  bool free_size = false;
  for (size_t i = 0; i < op.input_count() && objection.defect == Defect::kShape && !objection.is_about_rank; ++i) {
    free_batch |= op.In(i).has_free_batch;
    free_size |= op.In(i).has_free_size;
  }
  if (free_size) objection.defect = Defect::kFreeSize;
  frame.has_failed |= !op.ok();
  if (!reported_operators_.emplace(frame.subgraph, position).second) return;
  // A wrong operator code shows in all that use it.
  if (objection.defect == Defect::kArity && !miscounted_opcodes_.insert(op.op().opcode).second) return;
  found_.push_back(AboutOperator(model_, frame.subgraph, position, objection));
  found_.back().follows_free_batch = free_batch;
  found_.back().in_branch = frame.in_branch && (objection.at_run_time || frame.is_dynamic);
}

}  // namespace modellint::kernels
