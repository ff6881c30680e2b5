// The pre-pass and the parse in pieces must agree with protobuf's parser on whether a graph parses, and on what it
// holds.
#include <cstdlib>
#include <string_view>

#include "base/disk.h"
#include "base/parallel.h"
#include "formats/tensorflow/graph/constant.h"
#include "formats/tensorflow/read_document.h"
#include "formats/tensorflow/wire/shared_attrs.h"
#include "model/protobuf/parallel_parse.h"
#include "model/protobuf/parse_document.h"
#include "model/protobuf/protobuf_compat.h"
#include "proto/graph.pb.h"
#include "proto/meta_graph.pb.h"
#include "scratch.h"

namespace {

void RequireSameConstants(const tensorflow::GraphDef& whole, const modellint::Document& document) {
  const auto& slim = *document.As<tensorflow::GraphDef>();
  if (slim.node_size() != whole.node_size()) std::abort();
  for (int n = 0; n < whole.node_size(); ++n) {
    if (slim.node(n).attr_size() != whole.node(n).attr_size()) std::abort();
    for (int a = 0; a < whole.node(n).attr_size(); ++a) {
      const modellint::TensorContent content = ContentOf(document, slim.node(n).attr(a).value().tensor());
      const std::string bytes =
          content.file != nullptr ? *content.file->Read(content.offset, content.size) : std::string(content.bytes);
      if (bytes != whole.node(n).attr(a).value().tensor().tensor_content()) std::abort();
    }
  }
}

template <typename Root>
void RequireSameParseInPieces(std::string_view bytes) {
  Root whole;
  google::protobuf::Arena arena;
  google::protobuf::Message& pieced = *whole.New(&arena);
  const size_t piece_bytes = 1 + bytes.size() / (16 + bytes.size() % 64);
  const bool parses = modellint::ParseBinary(bytes, whole);
  if (modellint::ParseInPieces(bytes, pieced, modellint::MergeSharingAttrs, piece_bytes) != parses) std::abort();
  if (parses && pieced.SerializeAsString() != whole.SerializeAsString()) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace modellint;
  SilenceProtobufLog();
  SetJobs(1);
  RequireSameParseInPieces<tensorflow::GraphDef>(FuzzInput(data, size));
  RequireSameParseInPieces<tensorflow::SavedModel>(FuzzInput(data, size));
  const FuzzFolder folder;
  const std::string path = folder.Write("graph.pb", FuzzInput(data, size));
  const DocumentOrFault document = ParseBinaryDocument(std::move(*Disk().Open(path)),
                                                       tensorflow::GraphDef::default_instance(), TensorFlowMessages());
  tensorflow::GraphDef whole;
  if (ParseBinary(FuzzInput(data, size), whole) != static_cast<bool>(document)) std::abort();
  if (document) RequireSameConstants(whole, **document);
  return 0;
}
