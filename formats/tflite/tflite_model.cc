#include "formats/tflite/tflite_model.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "formats/tflite/runtimes/runtime_ops.h"
#include "formats/tflite/tflite_signs.h"
#include "model/shape.h"

namespace modellint {
namespace {

bool HasCompressedConstants(const TfliteFile& file) {
  return std::ranges::count(file.metadata, "COMPRESSION_METADATA", &TfliteLabel::name) > 0;
}

// Finds the indexes and sizes that the verifier, which only knows about offsets, lets through.
class TfliteStructureCheck {
 public:
  TfliteStructureCheck(const std::string& path, const TfliteFile& file) : root_(InFile(path)), file_(file) {}

  std::vector<Fault> Run() && {
    constexpr uint32_t kSchemaVersion = 3;
    if (file_.version != kSchemaVersion) {
      Add(root_.Field("version"), "version", "the schema version is {}, but interpreters only read version {}",
          file_.version, kSchemaVersion);
      return std::move(faults_);
    }
    if (file_.subgraphs.empty()) {
      Add(root_.Field("subgraphs"), "subgraphs", "the model has no subgraph, so there is nothing to run");
      return std::move(faults_);
    }
    CheckBuffers();
    CheckCustomCodes();
    for (size_t i = 0; i < file_.subgraphs.size(); ++i) CheckSubgraph(i);
    for (size_t i = 0; i < file_.signatures.size(); ++i) CheckSignature(i);
    return std::move(faults_);
  }

 private:
  template <typename... Args>
  void Add(Place place, std::string_view subject, fmt::format_string<Args...> format, Args&&... args) {
    faults_.push_back({std::move(place), std::string(subject), fmt::format(format, std::forward<Args>(args)...)});
  }

  static Place Entry(const Place& parent, std::string_view field, size_t index) {
    return parent.Field(field, static_cast<int64_t>(index));
  }
  static std::string Only(size_t count, std::string_view noun) { return Counted(static_cast<int64_t>(count), noun); }
  bool LeavesFile(const FileRange& range) const {
    return range.size > 0 && (range.offset > file_.size || range.size > file_.size - range.offset);
  }

  void CheckBuffers() {
    // A file that is cut short loses many at once.
    const auto lost = std::ranges::find_if(file_.buffers, [&](const FileRange& range) { return LeavesFile(range); });
    if (lost != file_.buffers.end()) {
      const auto index = static_cast<size_t>(lost - file_.buffers.begin());
      Add(Entry(root_, "buffers", index), "buffers", "buffer {} has {} bytes at offset {}, but the file ends at {}",
          index, lost->size, lost->offset, file_.size);
    }
  }

  void CheckCustomCodes() {
    for (size_t i = 0; i < file_.opcodes.size(); ++i) {
      if (!file_.opcodes[i].is_custom() || file_.opcodes[i].has_custom) continue;
      Add(Entry(root_, "operator_codes", i), "CUSTOM", "operator code {} is CUSTOM, but names no custom op", i);
    }
  }

  void CheckSubgraph(size_t index) {
    const TfliteSubgraph& subgraph = file_.subgraphs[index];
    const Place place = Entry(root_, "subgraphs", index);
    for (const auto& [field, tensors] :
         {std::pair("input", &subgraph.inputs), std::pair("output", &subgraph.outputs)}) {
      const auto bad = FirstBadIndex(*tensors, 0, subgraph);
      if (!bad) continue;
      Add(Entry(place, std::string(field) + "s", *bad), subgraph.name,
          "{} {} of subgraph {} is tensor {}, but the subgraph has {}", field, *bad, index, (*tensors)[*bad],
          Only(subgraph.tensors.size(), "tensor"));
    }
    for (size_t i = 0; i < subgraph.tensors.size(); ++i) CheckTensor(place, index, i);
    for (size_t i = 0; i < subgraph.operators.size(); ++i) CheckOperator(place, index, i);
  }

  static std::optional<size_t> FirstBadIndex(std::span<const int32_t> tensors, int32_t lowest,
                                             const TfliteSubgraph& subgraph) {
    for (size_t i = 0; i < tensors.size(); ++i) {
      if (tensors[i] < lowest || tensors[i] >= std::ssize(subgraph.tensors)) return i;
    }
    return std::nullopt;
  }

  void CheckTensor(const Place& parent, size_t subgraph, size_t index) {
    const TfliteTensor& tensor = file_.subgraphs[subgraph].tensors[index];
    if (tensor.buffer == 0) return;
    if (tensor.buffer >= file_.buffers.size()) {
      Add(Entry(parent, "tensors", index).Field("buffer"), tensor.name, "{} is in buffer {}, but the model has {}",
          DescribeTfliteTensor(file_, subgraph, index), tensor.buffer, Only(file_.buffers.size(), "buffer"));
      return;
    }
    const uint64_t stored = file_.buffers[tensor.buffer].size;
    const TfliteType* type = FindTfliteType(tensor.type);
    if (stored == 0 || tensor.sparse || compressed_ || type == nullptr || type->bits == 0) return;
    std::vector<int64_t> factors = tensor.shape;
    factors.push_back(type->bits);
    const std::optional<int64_t> bits = ElementCount(factors);
    const uint64_t needed = bits ? (static_cast<uint64_t>(*bits) + 7) / 8 : 0;
    if (bits && stored >= needed) return;
    Add(Entry(parent, "tensors", index).Field("buffer"), tensor.name, "constant {} has {} bytes, but {} {} {}",
        DescribeTfliteTensor(file_, subgraph, index), stored, TfliteTypeName(tensor.type),
        Shape(tensor.shape).ToString(), bits ? fmt::format("needs {}", needed) : "has no size that a file could hold");
  }

  void CheckOperator(const Place& parent, size_t subgraph_index, size_t index) {
    const TfliteSubgraph& subgraph = file_.subgraphs[subgraph_index];
    const TfliteOperator& op = subgraph.operators[index];
    if (op.opcode >= file_.opcodes.size()) {
      Add(Entry(parent, "operators", index).Field("opcode_index"), subgraph.name,
          "operator {} of subgraph {} has opcode index {}, but the model has {}", index, subgraph_index, op.opcode,
          Only(file_.opcodes.size(), "operator code"));
      return;
    }
    const auto check = [&](std::string_view field, std::string_view verb, std::span<const int32_t> tensors,
                           int32_t lowest) {
      const auto bad = FirstBadIndex(tensors, lowest, subgraph);
      if (!bad) return;
      const std::string name = file_.opcodes[op.opcode].Name().substr(0, kLongestName);
      Add(Entry(Entry(parent, "operators", index), field, *bad), name,
          "operator {} ({}) {} tensor {}, but subgraph {} has {}", index, name, verb, tensors[*bad], subgraph_index,
          Only(subgraph.tensors.size(), "tensor"));
    };
    check("inputs", "reads", op.inputs, -1);
    check("outputs", "writes", op.outputs, 0);
    if (LeavesFile(op.large_options)) {
      Add(Entry(parent, "operators", index).Field("large_custom_options_offset"), subgraph.name,
          "operator {} has {} bytes of options at offset {}, but the file ends at {}", index, op.large_options.size,
          op.large_options.offset, file_.size);
    }
  }

  void CheckSignature(size_t index) {
    const TfliteSignature& signature = file_.signatures[index];
    const Place place = Entry(root_, "signature_defs", index);
    if (signature.subgraph >= file_.subgraphs.size()) {
      Add(place.Field("subgraph_index"), signature.key, "signature '{}' runs subgraph {}, but the model has {}",
          signature.key, signature.subgraph, Only(file_.subgraphs.size(), "subgraph"));
      return;
    }
    const size_t count = file_.subgraphs[signature.subgraph].tensors.size();
    for (const auto& [field, labels] :
         {std::pair("input", &signature.inputs), std::pair("output", &signature.outputs)}) {
      const auto bad = std::ranges::find_if(*labels, [&](const TfliteLabel& label) { return label.index >= count; });
      if (bad == labels->end()) continue;
      Add(place.Field(std::string(field) + "s", bad - labels->begin()), signature.key,
          "{} '{}' of signature '{}' is tensor {}, but subgraph {} has {}", field, bad->name, signature.key, bad->index,
          signature.subgraph, Only(count, "tensor"));
    }
  }

  static constexpr size_t kLongestName = 200;

  Place root_;
  const TfliteFile& file_;
  bool compressed_ = HasCompressedConstants(file_);
  std::vector<Fault> faults_;
};

std::vector<Fault> CutLooseEnds(const std::string& path, TfliteFile& file) {
  std::vector<Fault> faults;
  const auto is_lost = [&](const TfliteLabel& entry) { return entry.index >= file.buffers.size(); };
  for (size_t i = 0; i < file.metadata.size(); ++i) {
    const TfliteLabel& entry = file.metadata[i];
    if (!is_lost(entry)) continue;
    faults.push_back({InFile(path).Field("metadata", static_cast<int64_t>(i)), entry.name,
                      fmt::format("metadata '{}' is in buffer {}, but the model has {}", entry.name, entry.index,
                                  Counted(std::ssize(file.buffers), "buffer"))});
  }
  std::erase_if(file.metadata, is_lost);
  for (size_t s = 0; s < file.subgraphs.size(); ++s) {
    TfliteSubgraph& subgraph = file.subgraphs[s];
    for (size_t i = 0; i < subgraph.operators.size(); ++i) {
      for (int32_t& tensor : subgraph.operators[i].intermediates) {
        if (tensor >= -1 && tensor < std::ssize(subgraph.tensors)) continue;
        faults.push_back(
            {InFile(path).Field("subgraphs", static_cast<int64_t>(s)).Field("operators", static_cast<int64_t>(i)),
             subgraph.name,
             fmt::format("operator {} uses tensor {}, but subgraph {} has {}", i, tensor, s,
                         Counted(std::ssize(subgraph.tensors), "tensor"))});
        tensor = -1;
      }
    }
  }
  return faults;
}

}  // namespace

std::vector<int64_t> TfliteModel::OpcodeUses() const {
  std::vector<int64_t> uses(opcodes.size());
  for (const TfliteSubgraph& subgraph : subgraphs) {
    for (const TfliteOperator& op : subgraph.operators) ++uses[op.opcode];
  }
  return uses;
}

bool TfliteModel::IsCompressed() const { return HasCompressedConstants(*this); }

std::vector<const TfliteModel*> TfliteModel::AllIn(const Model& model) {
  const TfliteModel* tflite = TfliteOf(model);
  if (tflite == nullptr) return {};
  return {tflite};
}

TfliteReading::TfliteReading(const Tree& tree, const std::string& path) {
  Result<File> file = tree.Open(path);
  if (!file) {
    file_fault = Unreadable(path, file.error());
    return;
  }
  Result<TfliteFile, TfliteError> read = ReadTfliteFile(*file);
  if (read) {
    loose_ends = CutLooseEnds(path, *read);
    malformations = TfliteStructureCheck(path, *read).Run();
    if (malformations.empty())
      model = TfliteModel{std::move(*read), path, std::make_shared<const File>(std::move(*file))};
    return;
  }
  file_fault = read.error().unreadable ? Unreadable(path, {read.error().cause}) : ExplainDamage(*file);
  if (file_fault) return;
  malformations.push_back(
      {InFile(path), "file", fmt::format("'{}' is no valid TFLite model: {}", NameOf(path), read.error().cause)});
  NameCauseOfMalformation(*file, malformations.back());
}

TfliteReading::TfliteReading(const Model& source) {
  if (source.kind() == kTfliteKind) *this = TfliteReading(source.tree(), source.source().file);
  if (model && source.options().runtime == TargetRuntime::kTfliteMicro) ReadAsMicroDoes(*model);
}

const TfliteModel* TfliteOf(const Model& model) {
  const std::optional<TfliteModel>& tflite = model.Derived<TfliteReading>().model;
  return tflite ? &*tflite : nullptr;
}

std::string DescribeTfliteTensor(const TfliteFile& file, size_t subgraph, size_t tensor) {
  const std::string& name = file.subgraphs[subgraph].tensors[tensor].name;
  const std::string description = name.empty() ? fmt::format("tensor {}", tensor) : fmt::format("tensor '{}'", name);
  return subgraph == 0 ? description : fmt::format("{} of subgraph {}", description, subgraph);
}

}  // namespace modellint
