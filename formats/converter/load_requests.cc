#include "formats/converter/load_requests.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include "base/nearest.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/converter/command_readers.h"
#include "formats/converter/converter.h"
#include "formats/converter/converter_line.h"
#include "formats/converter/version_pin.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/signatures.h"

namespace modellint {
namespace {

std::string_view ModelFlagOf(const ConverterLine& line) {
  for (const std::string_view name : {"input_file", "graph_def_file", "saved_model_dir", "keras_model_file"}) {
    if (line.Has(name)) return name;
  }
  return "";
}

std::optional<std::string> PathInFlag(const ConverterLine& line, std::string_view flag) {
  const ShellWord* value = line.Value(flag);
  return value != nullptr ? line.command().Resolve(*value) : std::nullopt;
}

ImportPath ImportPathOf(const ConverterLine& line) {
  const std::string_view flag = ModelFlagOf(line);
  if (flag == "saved_model_dir") return line.dialect() == Dialect::kV2 ? ImportPath::kSavedModel : ImportPath::kGraph;
  if (flag == "input_file") {
    const ShellWord* format = line.Value("input_format");
    const bool reads_graph =
        !line.Has("input_format") || (format != nullptr && format->text() == "TENSORFLOW_GRAPHDEF");
    return reads_graph ? ImportPath::kGraph : ImportPath::kOther;
  }
  return flag == "graph_def_file" ? ImportPath::kGraph : ImportPath::kOther;
}

// Among several commands, a conversion of the config is for those that do not name other files.
bool MayDescribe(const Conversion& conversion, const ConverterLine& line) {
  const auto agrees = [&](const std::string& configured, std::string_view flag) {
    return configured.empty() || PathInFlag(line, flag).value_or(configured) == configured;
  };
  return agrees(conversion.model, ModelFlagOf(line)) && agrees(conversion.output, "output_file");
}

// False where the tags are in a variable, or where unknown arguments must hold them.
bool KnowsMetaGraph(const ConverterLine& line, const Model& saved_model) {
  if (line.Has("saved_model_tag_set")) return line.Value("saved_model_tag_set") != nullptr;
  const auto has_default_tags = [](const Program& program) {
    return TagsOf(*program.meta_graph()) == std::vector<std::string_view>{"serve"};
  };
  return !line.incomplete() || std::ranges::all_of(Program::AllIn(saved_model), has_default_tags);
}

Fault MissingSavedModel(const Model& model, const ConverterRequest& request, const std::string& folder) {
  const Tree& tree = model.tree();
  const std::string& written = request.flags().saved_model_dir();
  std::vector<std::string> neighbours;
  if (!tree.Exists(folder) && !model.IsOutside(folder)) {
    for (const FolderEntry& entry : tree.EntriesOf(FolderOf(folder))) {
      if (entry.type == EntryType::kFolder) neighbours.push_back(entry.name);
    }
  }
  return {request.Where(request.flags(), "saved_model_dir"), written,
          fmt::format("saved_model_dir '{}' {}{}", written,
                      tree.Exists(folder) ? "holds no saved_model.pb or saved_model.pbtxt" : "does not exist",
                      DidYouMean(NameOf(folder), neighbours)),
          "name the SavedModel's folder; a relative path starts at the folder of this file"};
}

// Whether the script makes the model, so that what is there now says nothing.
bool IsMadeByScript(const Tree& tree, const ConverterCommand& command, const std::string& path) {
  if (std::ranges::find(command.remade, path) != command.remade.end()) return true;
  return command.follows_writer && (tree.IsFolder(path) ? SavedModelFileIn(tree, path) : tree.HeadOf(path, 1)).empty();
}

std::vector<Conversion> ConversionsOf(const ConverterCommand& command, size_t command_count, const Model& model) {
  std::vector<Conversion> conversions = model.options().conversions;
  if (conversions.empty() || command_count == 1) return conversions;
  const ConverterLine line(command);
  std::erase_if(conversions, [&](const Conversion& conversion) { return !MayDescribe(conversion, line); });
  return conversions;
}

std::vector<Fault> UnusedConversions(const Model& model, std::span<const ConverterCommand> commands) {
  std::vector<Conversion> unused = commands.size() > 1 ? model.options().conversions : std::vector<Conversion>();
  for (size_t i = 0; i < commands.size() && !unused.empty(); ++i) {
    const ConverterLine line(commands[i]);
    std::erase_if(unused, [&](const Conversion& conversion) { return MayDescribe(conversion, line); });
  }
  std::vector<Fault> faults;
  for (const Conversion& conversion : unused) {
    const std::string& named = conversion.output.empty() ? conversion.model : conversion.output;
    faults.push_back(
        {InFile(model.source().file), named,
         fmt::format("the config ties this script to '{}', but each of its commands names other files", named)});
  }
  return faults;
}

template <typename T>
void AddLinkOnce(std::vector<const T*>& links, const T* link) {
  if (std::ranges::find(links, link) == links.end()) links.push_back(link);
}

}  // namespace

ConverterRequests::ConverterRequests(const Model& model) : ConverterRequests(model, {}) {}

ConverterRequests::ConverterRequests(const Model& model, const ScriptRest& rest)
    : is_first_part_(rest.first == 0),
      tree_(model.tree()),
      is_outside_([&model](const std::string& path) { return model.IsOutside(path); }),
      files_(tree_) {
  if (model.As<tflite::ModelFlags>() != nullptr || model.As<tflite::ArraysExtraInfo>() != nullptr) AddMessage(model);
  if (rest.commands != nullptr) {
    AddCommands(model, rest);
  } else if (model.kind() == kConverterCommandKind) {
    AddScript(model);
  }
  for (ConverterRequest& request : requests_) request.arrays = ListArrays(request);
}

void ConverterRequests::AddMessage(const Model& model) {
  ConverterRequest& request = requests_.emplace_back(*model.document());
  const bool bound = Bind(request, model.options().conversions, request.path != ImportPath::kHlo);
  const std::string& written = request.flags().saved_model_dir();
  if (bound || !request.reads_saved_model || Contains(written, "://")) return;
  const std::string folder = DisplayPath(JoinPath(FolderOf(model.source().file), written));
  if (!SavedModelFileIn(tree_, folder).empty()) {
    BindOwnSource(request, folder, request.Where(request.flags(), "saved_model_dir"));
  } else if (!written.starts_with('/') || tree_.Exists(folder)) {
    // An absolute path that is not there may be on another machine.
    request.no_saved_model = MissingSavedModel(model, request, folder);
  }
}

void ConverterRequests::AddScript(const Model& model) {
  const std::string& file = model.source().file;
  const Result<std::string> bytes = tree_.Read(file, kMaxScriptBytes);
  if (!bytes) {
    file_fault_ = Unreadable(file, bytes.error());
    return;
  }
  const auto found =
      std::make_shared<std::vector<ConverterCommand>>(FindConverterCommands(tree_, file, *bytes, is_outside_));
  std::vector<ConverterCommand>& commands = *found;
  VersionPins pins(tree_, file);
  for (ConverterCommand& command : commands) {
    if (LacksV1Switch(command.arguments)) command.pinned_to_1x_by = pins.WhatPinsTensorFlow1(command);
  }
  AddCommands(model, {found});
  if (requests_.empty()) return;
  std::ranges::move(UnusedConversions(model, commands), std::back_inserter(requests_.front().unreadable_bindings));
  if (IsFlagfileName(file)) return;
  std::vector<CallExtent> extents;
  extents.reserve(commands.size());
  for (const ConverterCommand& command : commands)
    extents.push_back({command.place, command.arguments.empty() ? command.place : command.arguments.back().place()});
  requests_.front().encoding_fault = FindEncodingFault(*bytes, extents, "converter");
}

void ConverterRequests::AddCommands(const Model& model, const ScriptRest& rest) {
  for (size_t next = rest.first; next < rest.commands->size(); ++next) {
    const ConverterCommand& command = (*rest.commands)[next];
    const std::vector<Conversion> conversions = ConversionsOf(command, rest.commands->size(), model);
    if (files_.node_count() >= kNodesPerScriptPart && NamesFurtherSource(command, conversions)) {
      rest_ = {rest.commands, next};
      return;
    }
    AddCommand(command, conversions);
    const ConverterRequest& request = requests_.back();
    const bool faulty = !request.invalid_arguments.empty() || !request.ignored_arguments.empty() ||
                        (request.dialect() == Dialect::kToco && request.flags().output_arrays().empty());
    if (faulty && !command.incomplete && IsIncludedFlagfile(tree_, model.source().file)) {
      requests_.pop_back();
      ConverterCommand included = command;
      included.incomplete = true;
      AddCommand(included, conversions);
    }
  }
}

bool ConverterRequests::NamesFurtherSource(const ConverterCommand& command,
                                           std::span<const Conversion> conversions) const {
  const auto is_further = [&](const std::string& path) { return !path.empty() && !files_.HasSource(path); };
  const ConverterLine line(command);
  return is_further(PathInFlag(line, ModelFlagOf(line)).value_or("")) ||
         std::ranges::any_of(conversions, is_further, &Conversion::model);
}

void ConverterRequests::AddCommand(const ConverterCommand& command, std::span<const Conversion> conversions) {
  ConverterLine line(command);
  ConverterRequest& request = requests_.emplace_back(line.dialect(), command.place);
  request.outside_flagfiles = command.outside_flagfiles;
  request.pinned_to_1x_by = command.pinned_to_1x_by;
  if (line.dialect() != Dialect::kToco) CheckPythonUsage(line);
  const std::string_view model_flag = ModelFlagOf(line);
  request.path = ImportPathOf(line);
  request.knows_model = !model_flag.empty();
  request.reads_saved_model = model_flag == "saved_model_dir";
  if (model_flag.empty() && line.dialect() == Dialect::kV1 && !conversions.empty()) request.path = ImportPath::kGraph;

  const std::optional<std::string> own = PathInFlag(line, model_flag);
  const bool reads_tensorflow = request.path != ImportPath::kOther;
  // A model that is not there, or that the script writes first, may only exist when the script runs.
  if (!Bind(request, conversions, reads_tensorflow) && reads_tensorflow && own && tree_.Exists(*own) &&
      !IsMadeByScript(tree_, command, *own)) {
    BindOwnSource(request, *own, line.Value(model_flag)->place());
  }
  if (line.dialect() == Dialect::kToco) {
    ReadTocoFlags(tree_, line, request, is_outside_);
  } else {
    ReadPythonFlags(line, request);
  }
  if (request.reads_saved_model) {
    std::erase_if(request.sources, [&](const Model* source) { return !KnowsMetaGraph(line, *source); });
  }
  line.ReportUnread();
  request.invalid_arguments = std::move(line.invalid);
  request.ignored_arguments = std::move(line.ignored);
}

bool ConverterRequests::Bind(ConverterRequest& request, std::span<const Conversion> conversions,
                             bool reads_tensorflow) {
  bool names_source = false;
  for (const Conversion& conversion : conversions) {
    names_source |= !conversion.model.empty();
    if (!conversion.model.empty() && (reads_tensorflow || !tree_.Exists(conversion.model))) {
      BindSource(request, conversion.model, request.Where(request.flags()), request.unreadable_bindings);
    }
    if (conversion.output.empty()) continue;
    if (const Result<const TfliteModel*> converted = files_.Converted(conversion.output)) {
      AddLinkOnce(request.converted, *converted);
    } else {
      request.unreadable_bindings.push_back({request.Where(request.flags()), conversion.output,
                                             fmt::format("the flags cannot be compared with their output: '{}' {}",
                                                         conversion.output, converted.error().message)});
    }
  }
  return names_source;
}

void ConverterRequests::BindSource(ConverterRequest& request, const std::string& path, const Place& place,
                                   std::vector<Fault>& faults) {
  Result<const Model*> source = files_.Source(path);
  if (source && request.reads_saved_model && (*source)->As<tensorflow::SavedModel>() == nullptr)
    source = Fail("is no SavedModel");
  if (source) {
    AddLinkOnce(request.sources, *source);
    return;
  }
  faults.push_back(
      {place, path,
       fmt::format("the flags cannot be compared with their model: '{}' {}", path, source.error().message)});
}

void ConverterRequests::BindOwnSource(ConverterRequest& request, const std::string& path, const Place& place) {
  if (is_outside_(path) ||
      (tree_.IsFolder(path) && is_outside_(JoinPath(path, NameOf(SavedModelFileIn(tree_, path)))))) {
    request.outside_source = {place, path, fmt::format("the model '{}' lies outside the checked folder", path),
                              "check a folder that holds both the flags and their model"};
    // The cause could quote the file.
    if (!files_.Source(path)) {
      request.unreadable_sources.push_back(
          {place, path,
           fmt::format("the flags cannot be compared with their model: '{}' holds no graph that can be read", path)});
      return;
    }
  }
  BindSource(request, path, place, request.unreadable_sources);
}

const std::deque<ConverterRequest>& ConverterRequest::AllIn(const Model& model) {
  return model.Derived<ConverterRequests>().all();
}

}  // namespace modellint
