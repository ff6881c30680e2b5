#include "formats/converter/bound_graph.h"

#include <algorithm>
#include <cstddef>
#include <set>
#include <string_view>

#include "base/nearest.h"
#include "base/text.h"
#include "formats/tensorflow/graph/signatures.h"

namespace modellint {
namespace {

using SortedNames = std::vector<std::string_view>;

SortedNames SortedOnce(SortedNames names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

template <typename Entries>
SortedNames SignatureTensors(const Entries& entries) {
  SortedNames names;
  for (const auto& entry : entries) {
    for (const std::string_view name : TensorNamesOf(entry.value())) names.push_back(name);
  }
  return SortedOnce(std::move(names));
}

void ChooseMetaGraph(BoundGraph& bound) {
  const tflite::ModelFlags& flags = bound.request.flags();
  const SortedNames tags = SortedOnce({flags.saved_model_tags().begin(), flags.saved_model_tags().end()});
  std::string offered;
  int shown = 0;
  for (const Program& program : Program::AllIn(bound.model)) {
    const SortedNames own = TagsOf(*program.meta_graph());
    if (own == tags) {
      bound.program = &program;
      return;
    }
    constexpr int kMostShown = 5;
    if (++shown <= kMostShown) offered += fmt::format("{}{{{}}}", offered.empty() ? "" : ", ", QuotedList(own));
  }
  const bool joined = std::ranges::any_of(tags, [](std::string_view tag) { return Contains(tag, ","); });
  bound.saved_model_faults.push_back(
      {bound.request.Where(flags, tags.empty() ? "saved_model_dir" : "saved_model_tags", tags.empty() ? -1 : 0), "tags",
       fmt::format("no meta graph of '{}' has exactly the tags {{{}}}; it has {}", bound.model.path(),
                   tags.empty() ? "" : QuotedList(tags), offered),
       joined ? "give each tag an entry of its own: commas are not split"
              : "give all tags of one meta graph, and no others"});
}

void ChooseSignatures(BoundGraph& bound) {
  constexpr size_t kMostSuggestions = 20;
  const tflite::ModelFlags& flags = bound.request.flags();
  SortedNames keys;
  for (const Signature& signature : Signature::AllIn(*bound.program)) keys.emplace_back(signature.name);
  keys = SortedOnce(std::move(keys));
  for (int i = 0; i < flags.saved_model_exported_names_size(); ++i) {
    const std::string& name = flags.saved_model_exported_names(i);
    if (std::ranges::binary_search(keys, std::string_view(name))) continue;
    const std::string nearest = bound.saved_model_faults.size() < kMostSuggestions ? DidYouMean(name, keys) : "";
    bound.saved_model_faults.push_back({bound.request.Where(flags, "saved_model_exported_names", i), name,
                                        fmt::format("'{}' has no signature '{}'{}", bound.model.path(), name, nearest),
                                        "its signatures are " + QuotedList(keys)});
  }
  if (flags.saved_model_exported_names_size() == 1) {
    bound.signature = Lookup(bound.program->meta_graph()->signature_def(), flags.saved_model_exported_names(0));
  }
}

// False after reporting a difference.
bool CompareWithSignature(BoundGraph& bound, ListedArray::Role role, std::string_view noun,
                          const SortedNames& expected) {
  const tflite::ModelFlags& flags = bound.request.flags();
  const std::string& key = flags.saved_model_exported_names(0);
  std::set<std::string_view> missing(expected.begin(), expected.end());
  for (const ListedArray& array : bound.request.arrays) {
    if (array.role != role) continue;
    missing.erase(array.name);
    if (std::ranges::binary_search(expected, array.name)) continue;
    const std::string with_port = std::string(array.name) + ":0";
    const std::string nearest = std::ranges::binary_search(expected, std::string_view(with_port))
                                    ? fmt::format("; did you mean '{}'?", with_port)
                                    : DidYouMean(array.name, expected);
    bound.saved_model_faults.push_back(
        {array.place, std::string(array.name),
         fmt::format("{} is not among the {} tensors of signature '{}'{}", array.Describe(), noun, key, nearest),
         fmt::format("list exactly {}, or leave out all inputs and outputs", QuotedList(expected))});
    return false;
  }
  if (missing.empty()) return true;
  bound.saved_model_faults.push_back(
      {bound.request.Where(flags, "saved_model_exported_names", 0), std::string(*missing.begin()),
       fmt::format("signature '{}' has the {} tensor '{}', which {}_arrays lacks", key, noun, *missing.begin(), noun),
       "list all of the signature's tensors, or leave out all inputs and outputs"});
  return false;
}

void CheckSavedModelArrays(BoundGraph& bound) {
  const tflite::ModelFlags& flags = bound.request.flags();
  if (flags.input_arrays().empty() && flags.output_arrays().empty()) return;
  if (flags.saved_model_exported_names_size() > 1) {
    bound.saved_model_faults.push_back(
        {bound.request.Where(flags, flags.input_arrays().empty() ? "output_arrays" : "input_arrays", 0), "arrays",
         fmt::format("inputs and outputs can be listed for one signature only, but {} are exported",
                     flags.saved_model_exported_names_size()),
         "leave out input_arrays and output_arrays: the signatures give them"});
  } else if (bound.signature != nullptr && std::ranges::none_of(bound.request.arrays, &ListedArray::is_broken) &&
             CompareWithSignature(bound, ListedArray::Role::kInput, "input",
                                  SignatureTensors(bound.signature->inputs()))) {
    CompareWithSignature(bound, ListedArray::Role::kOutput, "output", SignatureTensors(bound.signature->outputs()));
  }
}

void MatchSavedModel(BoundGraph& bound) {
  const tflite::ModelFlags& flags = bound.request.flags();
  const int64_t schema = bound.model.As<tensorflow::SavedModel>()->saved_model_schema_version();
  const int version = flags.saved_model_version();
  if ((version == 1 || version == 2) && version != schema) {
    bound.saved_model_faults.push_back(
        {bound.request.Where(flags, "saved_model_version"), "saved_model_version",
         fmt::format("saved_model_version is {}, but '{}' has the schema version {}", version, bound.model.path(),
                     schema),
         "use the model's saved_model_schema_version, which is 1 for TensorFlow 2 models too"});
  }
  ChooseMetaGraph(bound);
  if (bound.program == nullptr) return;
  ChooseSignatures(bound);
  if (bound.request.path == ImportPath::kSavedModel && bound.saved_model_faults.empty()) CheckSavedModelArrays(bound);
}

const Program& ServingProgramOf(const Model& model) {
  const std::deque<Program>& programs = Program::AllIn(model);
  const auto serving = std::ranges::find_if(programs, [](const Program& program) {
    return program.meta_graph() != nullptr && HasTag(*program.meta_graph(), "serve");
  });
  return serving != programs.end() ? *serving : programs.front();
}

void LookUpArrays(BoundGraph& bound) {
  const Graph& graph = bound.program->top();
  for (const ListedArray& listed : bound.request.arrays) {
    if (listed.defect != ListedArray::Defect::kNone) continue;
    Source source = graph.Resolve(listed.name);
    if (listed.role == ListedArray::Role::kControl && source.node != nullptr) {
      source = {.node = source.node, .status = Source::Status::kResolved, .control = true};
    }
    if (source.resolved() || !listed.discardable) bound.arrays.push_back({&listed, source});
  }
}

// False if the signature is unknown or its tensors are.
template <typename Entries>
bool AddSignatureTensors(const BoundGraph& bound, const Entries& entries, std::vector<Source>& tensors) {
  return std::ranges::all_of(SignatureTensors(entries), [&](std::string_view name) {
    return tensors.emplace_back(bound.program->top().Resolve(name)).resolved();
  });
}

void FindCut(BoundGraph& bound) {
  using Role = ListedArray::Role;
  const ConverterRequest& request = bound.request;
  if (!request.knows_inputs || !request.knows_outputs || std::ranges::any_of(request.arrays, &ListedArray::is_broken))
    return;
  std::vector<Source> fed;
  std::vector<Source> fetched;
  for (const auto& [listed, source] : bound.arrays) {
    if (!source.resolved()) return;
    const bool is_state = listed->role == Role::kState || listed->role == Role::kBackEdge;
    if (is_state && request.dialect() != Dialect::kToco) continue;
    Source& added = (listed->role == Role::kInput || listed->role == Role::kState ? fed : fetched).emplace_back(source);
    added.control |= listed->role == Role::kBackEdge;  // It keeps inputs in use, but is no output.
  }
  if (request.reads_saved_model) {
    if (bound.signature == nullptr || request.arrays.empty()) return;
    if (fed.empty() && !AddSignatureTensors(bound, bound.signature->inputs(), fed)) return;
    if (request.flags().output_arrays().empty() && !AddSignatureTensors(bound, bound.signature->outputs(), fetched))
      return;
  }
  bound.fed = std::move(fed);
  bound.fetched = std::move(fetched);
}

struct BoundGraphs {
  explicit BoundGraphs(const Model& model) {
    for (const ConverterRequest& request : ConverterRequest::AllIn(model)) {
      for (const Model* source : request.sources) all.emplace_back(request, *source);
    }
  }

  std::vector<BoundGraph> all;
};

}  // namespace

BoundGraph::BoundGraph(const ConverterRequest& flags, const Model& source) : request(flags), model(source) {
  if (request.reads_saved_model) {
    MatchSavedModel(*this);
  } else {
    program = &ServingProgramOf(model);
  }
  if (program == nullptr || request.path != ImportPath::kGraph) return;
  LookUpArrays(*this);
  FindCut(*this);
}

const Node* BoundGraph::PlaceholderOf(const Array& array) {
  const bool is_input = array.listed->input != nullptr && array.source.resolved();
  return is_input && array.source.node->op() == "Placeholder" ? array.source.node : nullptr;
}

Shape BoundGraph::PlaceholderShape(const Node& placeholder) const {
  constexpr int kLastVersionWithoutScalarPlaceholders = 21;
  const Shape shape = placeholder.ShapeAttr("shape");
  return shape.IsScalar() && program->producer() <= kLastVersionWithoutScalarPlaceholders ? Shape() : shape;
}

bool BoundGraph::HasShapeMismatch(const Array& array) const {
  const Node* placeholder = PlaceholderOf(array);
  if (placeholder == nullptr) return false;
  const tflite::InputArray& input = *array.listed->input;
  if (!input.has_shape() || input.shape().unknown_rank() || !ShapeDefect(input.shape()).empty()) return false;
  std::vector<int64_t> dims = GivenShape(input.shape()).dims();
  // Where shapes replace the graph's, another batch size is their very purpose.
  if (!request.merges_shapes && !dims.empty()) dims[0] = Shape::kUnknown;
  return !Shape(std::move(dims)).CompatibleWith(PlaceholderShape(*placeholder));
}

bool BoundGraph::HasTypeMismatch(const Array& array) {
  const Node* placeholder = PlaceholderOf(array);
  if (placeholder == nullptr) return false;
  const tflite::IODataType type = array.listed->input->data_type();
  const DataType dtype = placeholder->TypeAttr("dtype");
  return type != tflite::IO_DATA_TYPE_UNKNOWN && dtype != tensorflow::DT_INVALID && !IsOfType(dtype, type);
}

const std::vector<BoundGraph>& BoundGraph::AllIn(const Model& model) { return model.Derived<BoundGraphs>().all; }

}  // namespace modellint
