#include "formats/tensorflow/read_document.h"

#include <algorithm>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "formats/tensorflow/file_head.h"
#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/model_kind.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "formats/tensorflow/sniff.h"
#include "formats/tensorflow/wire/shared_attrs.h"
#include "model/file_evidence.h"
#include "model/protobuf/message_types.h"
#include "model/protobuf/protobuf_compat.h"
#include "model/protobuf/text_fields.h"
#include "proto/checkpoint.pb.h"
#include "proto/meta_graph.pb.h"
#include "proto/model_flags.pb.h"

namespace modellint {
namespace {

using google::protobuf::Descriptor;

DocumentOrFault NoModel() { return {std::unique_ptr<Document>()}; }

FileFault EmptyFile(const File& file) { return MakeFileFault(FileFault::Kind::kEmpty, file.path(), "is empty"); }

int ProducerOf(const google::protobuf::Message& root) {
  if (const auto* graph = dynamic_cast<const tensorflow::GraphDef*>(&root)) return graph->versions().producer();
  if (const auto* meta = dynamic_cast<const tensorflow::MetaGraphDef*>(&root)) return ProducerOf(meta->graph_def());
  const auto* model = dynamic_cast<const tensorflow::SavedModel*>(&root);
  return model != nullptr && model->meta_graphs_size() > 0 ? ProducerOf(model->meta_graphs(0)) : 0;
}

// One file, and what its first bytes say.
class DocumentReader {
 public:
  DocumentReader(const Tree& tree, File file)
      : tree_(tree), file_(std::move(file)), extension_(ExtensionOf(file_.path())) {}

  DocumentOrFault ReadSavedModel() {
    if (file_.size() == 0) return EmptyFile(file_);
    const std::string path = file_.path();
    const bool is_text = extension_ == ".pbtxt";
    DocumentOrFault result = Parse(tensorflow::SavedModel::default_instance(), is_text);
    if (result ? HasGraphNode(*(*result)->As<tensorflow::SavedModel>())
               : result.error().kind != FileFault::Kind::kUnparseable) {
      return result;
    }
    const Descriptor* actual = TypeInsteadOfSavedModel(path, is_text);
    if (actual == nullptr) return result;
    return MakeFileFault(FileFault::Kind::kWrongMessage, path,
                         fmt::format("holds a {}, not a SavedModel", View(actual->name())));
  }

  DocumentOrFault ReadState() {
    if (file_.size() == 0) return EmptyFile(file_);
    if (const Status read = ReadHead(); !read) return Unreadable(file_.path(), read.error());
    // A script or a PyTorch file can have this name too.
    const bool is_state =
        Contains(head_.text, "checkpoint_path") || IsLfsPointer(head_.text) ||
        (head_.is_text && (head_.text.empty() || (!head_.text.starts_with("#!") && HasCheckpointBeside())));
    return is_state ? Parse(*tensorflow::CheckpointState::descriptor(), true) : NoModel();
  }

  DocumentOrFault ReadAs(const Descriptor& type) {
    if (file_.size() == 0) return EmptyFile(file_);
    if (const Status read = ReadHead(); !read) return Unreadable(file_.path(), read.error());
    // A few short strings in binary look like text.
    const bool is_text = head_.is_text && (HasTextExtension(file_.path()) || !ScanTextFields(head_.text).empty()) &&
                         (extension_ != ".pb" || ExplainBadFraming(file_));
    return Parse(type, is_text);
  }

  // `is_expected`: the search has found that it is a model's.
  DocumentOrFault ReadByContent(bool is_expected) {
    if (file_.size() == 0) return IsEmptyModel(is_expected) ? EmptyFile(file_) : NoModel();
    if (const Status read = ReadHead(); !read) return Unreadable(file_.path(), read.error());
    const Descriptor* likely = LikelyType();
    // Other programs' text graphs share names and fields with TensorFlow's, so there a name counts for nothing.
    const Descriptor* likely_text = likely == tflite::ModelFlags::descriptor() ? likely : nullptr;
    if (const auto declared = DeclaredTypeName(head_.text)) {
      const Descriptor* type = FindMessageType(*declared);
      if (type == nullptr) type = TypeMeantBy(*declared, head_.text);
      return type != nullptr ? Parse(*type, true) : NoModel();
    }
    if (const Descriptor* type = head_.is_text ? SniffText(head_.text, likely_text) : nullptr)
      return Parse(*type, true);
    if (ToLower(file_.path()).ends_with("model_flags.pb")) return Parse(*tflite::ModelFlags::descriptor(), false);
    if (const Descriptor* type = SniffBinary(head_.bytes, likely)) return Parse(*type, false);
    if (IsZeroedTextGraph()) return Parse(*tensorflow::GraphDef::descriptor(), true);
    const std::optional<FileFault> fault = FaultOfUnknownContent(is_expected);
    return fault ? DocumentOrFault(*fault) : NoModel();
  }

 private:
  // Under these names a file has to be some protobuf; under others it may be anything.
  bool PromisesProtobuf() const {
    return extension_ == ".pb" || extension_ == ".graphdef" || extension_ == ".meta" || file_.path() == kStandardInput;
  }

  bool IsEmptyModel(bool is_expected) const {
    if (is_expected) return true;
    if (extension_ != ".pb") return PromisesProtobuf();
    // Beside a SavedModel's graph, an empty file is some other message with all its defaults.
    const std::string folder = FolderOf(AbsolutePath(file_.path()));
    return !IsSavedModelFolder(tree_, folder) && NameOf(folder) != SavedModelLayout::kExtraAssets;
  }

  // One of which too little is left to tell its type.
  bool IsZeroedTextGraph() const {
    if (!HasTextExtension(file_.path())) return false;
    const size_t zero = head_.bytes.find('\0');
    if (zero == std::string::npos || !IsZeroed(std::string_view(head_.bytes).substr(zero))) return false;
    const bool is_first_node = Trim(head_.text).starts_with("node {") && !Contains(head_.text, "}");
    return is_first_node || (zero == 0 && (head_.text.empty() || Contains(head_.text, " op: \"")));
  }

  std::optional<FileFault> FaultOfUnknownContent(bool is_expected) const {
    if (is_expected || file_.path() == kStandardInput || (PromisesProtobuf() && head_.IsMeantAsModel())) {
      const bool is_note = head_.is_text && extension_ == ".meta" && !IsZeroed(head_.bytes);
      if (auto fault = is_note ? std::nullopt : ExplainBadFraming(file_)) return fault;
    }
    // A pointer or a web page stands for a file that was to be fetched, whatever its name.
    const bool is_stand_in = (PromisesProtobuf() || HasTextExtension(file_.path())) && head_.is_text &&
                             !Trim(head_.text).starts_with("<?xml");
    const bool is_refusal = PromisesProtobuf() && Contains(head_.text, "<Error>");
    return is_stand_in || is_refusal ? ExplainForeignContent(file_) : std::nullopt;
  }

  static bool HasGraphNode(const tensorflow::SavedModel& model) {
    return std::any_of(model.meta_graphs().begin(), model.meta_graphs().end(),
                       [](const auto& meta_graph) { return meta_graph.graph_def().node_size() > 0; });
  }

  const Descriptor* TypeInsteadOfSavedModel(const std::string& path, bool is_text) {
    Result<File> file = tree_.Open(path);
    if (!file) return nullptr;
    file_ = std::move(*file);
    if (!ReadHead()) return nullptr;
    const Descriptor* type = is_text ? SniffText(head_.text) : SniffBinary(head_.bytes, nullptr);
    const bool is_graph = type == tensorflow::GraphDef::descriptor() || type == tensorflow::MetaGraphDef::descriptor();
    return is_graph && Parse(*type, is_text) ? type : nullptr;
  }

  const Descriptor* LikelyType() const {
    const std::string name = ToLower(NameOf(file_.path()));
    if (extension_ == ".graphdef" || Contains(name, "frozen")) return tensorflow::GraphDef::descriptor();
    if (extension_ == ".meta") return tensorflow::MetaGraphDef::descriptor();
    return Contains(name, "flags") ? tflite::ModelFlags::descriptor() : nullptr;
  }

  bool HasCheckpointBeside() const {
    return std::ranges::any_of(tree_.EntriesOf(FolderOf(file_.path())), [](const FolderEntry& entry) {
      return entry.name.ends_with(".index") || Contains(entry.name, ".ckpt");
    });
  }

  Status ReadHead() {
    Result<FileHead> head = FileHead::Of(file_);
    if (!head) return head.error();
    head_ = std::move(*head);
    return {};
  }

  DocumentOrFault Parse(const Descriptor& type, bool is_text) { return Parse(PrototypeOf(type), is_text); }
  DocumentOrFault Parse(const google::protobuf::Message& prototype, bool is_text) {
    return is_text ? ParseTextDocument(std::move(file_), *prototype.GetDescriptor(), TensorFlowMessages())
                   : ParseBinaryDocument(std::move(file_), prototype, TensorFlowMessages());
  }

  const Tree& tree_;
  File file_;
  std::string extension_;
  FileHead head_;
};

}  // namespace

bool HasTextExtension(std::string_view path) {
  const std::string extension = ExtensionOf(path);
  return extension == ".pbtxt" || extension == ".textproto" || extension == ".txtpb" || extension == ".prototxt";
}

const MessageFamily& TensorFlowMessages() {
  using tensorflow::TensorProto;
  static constexpr MessageFamily kFamily = {
      .payload_field =
          [] { return TensorProto::descriptor()->FindFieldByNumber(TensorProto::kTensorContentFieldNumber); },
      .payload_number = TensorProto::kTensorContentFieldNumber,
      // Rules read the strings of a constant, such as the keys that a saver restores.
      .parsed_if_field = TensorProto::kDtypeFieldNumber,
      .parsed_if_value = tensorflow::DT_STRING,
      .is_newer_than_schema =
          [](const google::protobuf::Message& root) { return ProducerOf(root) > OpRegistry::Newest().graph_version(); },
      .has_utf8_strings = [](const Descriptor& root) { return View(root.file()->package()) != "tflite"; },
      .merge_entries = MergeSharingAttrs,
  };
  return kFamily;
}

DocumentOrFault ReadDocument(const ModelSource& source) {
  Result<File> file = source.tree->Open(source.file);
  if (!file) return Unreadable(source.file, file.error());
  DocumentReader reader(*source.tree, std::move(*file));
  if (source.type != nullptr) return reader.ReadAs(*source.type);
  if (source.kind == ModelKind::kSavedModel) return reader.ReadSavedModel();
  if (source.kind == ModelKind::kCheckpointState) return reader.ReadState();
  return reader.ReadByContent(/*is_expected=*/source.kind == ModelKind::kCheckpoint ||
                              source.kind == ModelKind::kGraph);
}

}  // namespace modellint
