#include "formats/tflite/metadata/app_metadata.h"

#include <algorithm>
#include <set>

#include "base/archive/zip_tree.h"
#include "base/file_window.h"
#include "metadata_generated.h"

namespace modellint {
namespace {

template <typename Table>
using MetadataList = flatbuffers::Vector<flatbuffers::Offset<Table>>;

// Copies a verified buffer.
class MetadataDecoder {
 public:
  void Decode(const tflite_metadata::ModelMetadata& root, AppMetadata& out) {
    NoteFiles(root.associated_files());
    if (root.subgraph_metadata() != nullptr && root.subgraph_metadata()->size() > 0) {
      const tflite_metadata::SubGraphMetadata& subgraph = *root.subgraph_metadata()->Get(0);
      NoteFiles(subgraph.associated_files());
      ReadUnits(subgraph.input_process_units());
      ReadUnits(subgraph.output_process_units());
      out.inputs = ReadPorts(subgraph.input_tensor_metadata());
      out.outputs = ReadPorts(subgraph.output_tensor_metadata());
    }
    out.files.assign(files_.begin(), files_.end());
  }

 private:
  // Tables can share a list or a name, so each copy is cut to a size that no real file reaches.
  static constexpr size_t kMostValues = 64;

  static std::string NameOfFile(const tflite_metadata::AssociatedFile& file) {
    return std::string(flatbuffers::GetStringView(file.name()).substr(0, kMaxMemberNameBytes));
  }

  static std::vector<float> Floats(const flatbuffers::Vector<float>* list) {
    std::vector<float> values;
    for (uint32_t i = 0; list != nullptr && i < list->size() && i < kMostValues; ++i) values.push_back(list->Get(i));
    return values;
  }

  void NoteFiles(const MetadataList<tflite_metadata::AssociatedFile>* files) {
    if (files == nullptr) return;
    for (const auto* file : *files) {
      if (file->name() != nullptr) files_.insert(NameOfFile(*file));
    }
  }

  std::optional<ImageNormalization> ReadUnits(const MetadataList<tflite_metadata::ProcessUnit>* units) {
    std::optional<ImageNormalization> normalization;
    if (units == nullptr) return normalization;
    for (const auto* unit : *units) {
      if (const auto* options = unit->options_as_NormalizationOptions()) {
        normalization = {Floats(options->mean()), Floats(options->std())};
      }
      if (const auto* bert = unit->options_as_BertTokenizerOptions()) NoteFiles(bert->vocab_file());
      if (const auto* regex = unit->options_as_RegexTokenizerOptions()) NoteFiles(regex->vocab_file());
      if (const auto* pieces = unit->options_as_SentencePieceTokenizerOptions()) {
        NoteFiles(pieces->sentence_piece_model());
        NoteFiles(pieces->vocab_file());
      }
    }
    return normalization;
  }

  PortMetadata ReadPort(const tflite_metadata::TensorMetadata& tensor) {
    constexpr int8_t kRgb = 1;
    constexpr int8_t kAxisLabels = 2;
    PortMetadata port{.normalization = ReadUnits(tensor.process_units())};
    if (const tflite_metadata::Content* content = tensor.content()) {
      const auto* image = content->content_properties_as_ImageProperties();
      port.is_image = image != nullptr;
      port.is_rgb = image != nullptr && image->color_space() == kRgb;
      if (content->range() != nullptr && content->range()->min() == content->range()->max()) {
        port.label_axis = content->range()->min();
      }
    }
    NoteFiles(tensor.associated_files());
    if (tensor.associated_files() == nullptr) return port;
    for (const auto* file : *tensor.associated_files()) {
      if (file->type() == kAxisLabels && file->name() != nullptr) port.label_files.push_back(NameOfFile(*file));
    }
    return port;
  }

  std::optional<std::vector<PortMetadata>> ReadPorts(const MetadataList<tflite_metadata::TensorMetadata>* tensors) {
    if (tensors == nullptr) return std::nullopt;
    std::vector<PortMetadata> ports;
    for (const auto* tensor : *tensors) ports.push_back(ReadPort(*tensor));
    return ports;
  }

  std::set<std::string> files_;
};

// Empty if it was read.
std::string ReadMetadataBuffer(const File& file, const FileRange& range, AppMetadata& out) {
  constexpr uint64_t kMostBytes = uint64_t{64} << 20U;
  constexpr flatbuffers::uoffset_t kMostDepth = 16;
  constexpr flatbuffers::uoffset_t kMostTables = 20'000;
  if (range.size > kMostBytes) return "it is larger than 64 MiB, which is the limit";
  // Of words, so that the numbers in it are aligned.
  std::vector<uint64_t> words(range.size / sizeof(uint64_t) + 1);
  const Status read = file.ReadAt(range.offset, {reinterpret_cast<char*>(words.data()), range.size});
  if (!read) return read.error().message;
  const auto* bytes = reinterpret_cast<const uint8_t*>(words.data());
  if (range.size < 8 || !tflite_metadata::ModelMetadataBufferHasIdentifier(bytes)) {
    return "bytes 4 to 7 are not the identifier 'M001'";
  }
  flatbuffers::Verifier verifier(bytes, range.size, kMostDepth, kMostTables);
  if (!tflite_metadata::VerifyModelMetadataBuffer(verifier)) return "its tables do not fit together";
  MetadataDecoder().Decode(*tflite_metadata::GetModelMetadata(bytes), out);
  return "";
}

}  // namespace

AppMetadata::AppMetadata(const Model& source) {
  const TfliteModel* tflite = TfliteOf(source);
  if (tflite == nullptr) return;
  const auto entry = std::ranges::find(tflite->metadata, "TFLITE_METADATA", &TfliteLabel::name);
  if (entry == tflite->metadata.end() || entry->index >= tflite->buffers.size()) return;
  model = tflite;
  place = InFile(model->path).Field("metadata", entry - model->metadata.begin());
  defect = ReadMetadataBuffer(*model->file, model->buffers[entry->index], *this);
  if (files.empty()) return;
  auto zip = OpenZip(*model->file, source.tree().RealPath(model->path));
  if (!zip) {
    if (zip.error().kind != ArchiveFault::Kind::kNoArchive) archive_defect = zip.error().predicate;
    return;
  }
  archive = std::move(*zip);
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const std::string& name : files) paths.push_back(archive->root() + "/" + name);
  if (const std::optional<ArchiveFault> fault = archive->Verify(paths)) archive_defect = fault->predicate;
}

bool AppMetadata::IsPacked(const std::string& name) const {
  return archive && archive->Exists(archive->root() + "/" + name);
}

std::optional<int64_t> AppMetadata::CountLines(const std::string& name) const {
  if (!archive || !archive_defect.empty()) return std::nullopt;
  const Result<File> file = archive->Open(archive->root() + "/" + name);
  if (!file) return std::nullopt;
  int64_t lines = 0;
  char last = '\n';
  FileWindow window(*file, file->size());
  window.ForEachPart(0, file->size(), [&](std::string_view part) {
    lines += std::ranges::count(part, '\n');
    if (!part.empty()) last = part.back();
  });
  if (window.error()) return std::nullopt;
  return last == '\n' ? lines : lines + 1;
}

}  // namespace modellint
