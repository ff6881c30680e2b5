#include "formats/tensorflow/read_document.h"

#include <algorithm>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/model_kind.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "formats/tensorflow/sniff.h"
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
  DocumentReader(const Tree& tree, File file) : tree_(tree), file_(std::move(file)) {}

  DocumentOrFault ReadSavedModel() {
    if (file_.size() == 0) return EmptyFile(file_);
    const std::string path = file_.path();
    const bool is_text = ExtensionOf(path) == ".pbtxt";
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
    const bool is_state = (is_text_ && Contains(head_, "checkpoint_path")) || IsLfsPointer(head_) ||
                          (is_text_ && !head_.starts_with("#!") && HasCheckpointBeside());
    return is_state ? Parse(*tensorflow::CheckpointState::descriptor(), true) : NoModel();
  }

  DocumentOrFault ReadAs(const Descriptor& type) {
    if (file_.size() == 0) return EmptyFile(file_);
    if (const Status read = ReadHead(); !read) return Unreadable(file_.path(), read.error());
    // A few short strings in binary look like text.
    const bool is_text = is_text_ && (HasTextExtension(file_.path()) || !ScanTextFields(head_).empty()) &&
                         (ExtensionOf(file_.path()) != ".pb" || ExplainBadFraming(file_));
    return Parse(type, is_text);
  }

  DocumentOrFault ReadByContent() {
    const std::string extension = ExtensionOf(file_.path());
    // Under these names a file has to be some protobuf; under others it may be anything.
    const bool promises_protobuf =
        extension == ".pb" || extension == ".graphdef" || extension == ".meta" || file_.path() == kStandardInput;
    if (file_.size() == 0) {
      // Beside a SavedModel's graph, an empty file is some other message with all its defaults.
      const std::string folder = FolderOf(AbsolutePath(file_.path()));
      const bool is_extra =
          extension == ".pb" && (IsSavedModelFolder(tree_, folder) || NameOf(folder) == SavedModelLayout::kExtraAssets);
      return promises_protobuf && !is_extra ? EmptyFile(file_) : NoModel();
    }
    if (const Status read = ReadHead(); !read) return Unreadable(file_.path(), read.error());
    if (is_text_) {
      if (const auto declared = DeclaredTypeName(head_)) {
        const Descriptor* type = FindMessageType(*declared);
        return type != nullptr ? Parse(*type, true) : NoModel();
      }
      if (const Descriptor* type = SniffText(head_)) return Parse(*type, true);
    }
    if (ToLower(file_.path()).ends_with("model_flags.pb")) return Parse(*tflite::ModelFlags::descriptor(), false);
    if (const Descriptor* type = SniffBinary(raw_head_, LikelyType(extension))) return Parse(*type, false);
    if (promises_protobuf && !(is_text_ && (extension == ".meta" || IsOtherTextMessage()))) {
      auto fault = ExplainBadFraming(file_);
      if (fault) return *fault;
    }
    if (promises_protobuf || HasTextExtension(file_.path())) {
      auto foreign = is_text_ ? ExplainForeignContent(file_) : std::nullopt;
      if (foreign && !Trim(head_).starts_with("<?xml")) return *foreign;
    }
    return NoModel();
  }

 private:
  static bool HasGraphNode(const tensorflow::SavedModel& model) {
    return std::any_of(model.meta_graphs().begin(), model.meta_graphs().end(),
                       [](const auto& meta_graph) { return meta_graph.graph_def().node_size() > 0; });
  }

  const Descriptor* TypeInsteadOfSavedModel(const std::string& path, bool is_text) {
    Result<File> file = tree_.Open(path);
    if (!file) return nullptr;
    file_ = std::move(*file);
    if (!ReadHead()) return nullptr;
    const Descriptor* type = is_text ? SniffText(head_) : SniffBinary(raw_head_, nullptr);
    const bool is_graph = type == tensorflow::GraphDef::descriptor() || type == tensorflow::MetaGraphDef::descriptor();
    return is_graph && Parse(*type, is_text) ? type : nullptr;
  }

  const Descriptor* LikelyType(std::string_view extension) const {
    const std::string name = ToLower(NameOf(file_.path()));
    if (extension == ".graphdef" || Contains(name, "frozen")) return tensorflow::GraphDef::descriptor();
    if (extension == ".meta") return tensorflow::MetaGraphDef::descriptor();
    return Contains(name, "flags") ? tflite::ModelFlags::descriptor() : nullptr;
  }

  // Such as a label map that was saved under a binary ending.
  bool IsOtherTextMessage() const {
    const std::vector<TextField> fields = ScanTextFields(head_);
    return !fields.empty() && fields.front().is_message && Trim(head_).data() == fields.front().name.data();
  }

  bool HasCheckpointBeside() const {
    return std::ranges::any_of(tree_.EntriesOf(FolderOf(file_.path())), [](const FolderEntry& entry) {
      return entry.name.ends_with(".index") || Contains(entry.name, ".ckpt");
    });
  }

  Status ReadHead() {
    Result<std::string> head = file_.Read(0, kSniffBytes);
    if (!head) return head.error();
    raw_head_ = std::move(*head);
    is_text_ = LooksLikeText(raw_head_);
    head_ = is_text_ ? raw_head_ : "";
    NormalizeText(head_);
    return {};
  }

  DocumentOrFault Parse(const Descriptor& type, bool is_text) { return Parse(PrototypeOf(type), is_text); }
  DocumentOrFault Parse(const google::protobuf::Message& prototype, bool is_text) {
    return is_text ? ParseTextDocument(std::move(file_), *prototype.GetDescriptor(), TensorFlowMessages())
                   : ParseBinaryDocument(std::move(file_), prototype, TensorFlowMessages());
  }

  const Tree& tree_;
  File file_;
  std::string raw_head_;
  std::string head_;  // Normalized; empty unless it is text.
  bool is_text_ = false;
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
      // Rules read the strings of a constant, such as the keys that a saver restores.
      .parsed_if_field = TensorProto::kDtypeFieldNumber,
      .parsed_if_value = tensorflow::DT_STRING,
      .is_newer_than_schema =
          [](const google::protobuf::Message& root) { return ProducerOf(root) > OpRegistry::Newest().graph_version(); },
      .has_utf8_strings = [](const Descriptor& root) { return View(root.file()->package()) != "tflite"; },
  };
  return kFamily;
}

DocumentOrFault ReadDocument(const ModelSource& source) {
  Result<File> file = source.tree->Open(source.file);
  if (!file) return Unreadable(source.file, file.error());
  DocumentReader reader(*source.tree, std::move(*file));
  if (source.type != nullptr) return reader.ReadAs(*source.type);
  if (source.kind == ModelKind::kSavedModel) return reader.ReadSavedModel();
  return source.kind == ModelKind::kCheckpointState ? reader.ReadState() : reader.ReadByContent();
}

}  // namespace modellint
