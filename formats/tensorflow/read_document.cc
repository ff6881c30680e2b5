#include "formats/tensorflow/read_document.h"

#include <algorithm>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "formats/tensorflow/file_names.h"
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

// One file, and what its first bytes say.
class DocumentReader {
 public:
  DocumentReader(File file, int newest_producer) : file_(std::move(file)), newest_producer_(newest_producer) {}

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
      const bool is_extra = extension == ".pb" && (IsSavedModelFolder(folder) || NameOf(folder) == "assets.extra");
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
    Result<File> file = File::Open(path);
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
    const auto entries = ListFolder(FolderOf(file_.path()));
    return entries && std::ranges::any_of(*entries, [](const FolderEntry& entry) {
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
    return is_text ? ParseTextDocument(std::move(file_), *prototype.GetDescriptor(), newest_producer_)
                   : ParseBinaryDocument(std::move(file_), prototype);
  }

  File file_;
  int newest_producer_;
  std::string raw_head_;
  std::string head_;  // Normalized; empty unless it is text.
  bool is_text_ = false;
};

}  // namespace

DocumentOrFault ReadDocument(const ModelSource& source, int newest_producer) {
  Result<File> file = File::Open(source.file);
  if (!file) return Unreadable(source.file, file.error());
  DocumentReader reader(std::move(*file), newest_producer);
  if (source.type != nullptr) return reader.ReadAs(*source.type);
  if (source.kind == ModelKind::kSavedModel) return reader.ReadSavedModel();
  return source.kind == ModelKind::kCheckpointState ? reader.ReadState() : reader.ReadByContent();
}

}  // namespace modellint
