#include "model/protobuf/parallel_parse.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <string_view>

#include <fmt/core.h>
#include <google/protobuf/arena.h>
#include <gtest/gtest.h>

#include "base/disk.h"
#include "base/limits.h"
#include "formats/tensorflow/wire/shared_attrs.h"
#include "model/protobuf/protobuf_compat.h"
#include "proto/meta_graph.pb.h"
#include "tests/support/paths.h"
#include "tests/support/sandbox.h"
#include "tests/support/table_encoder.h"

namespace modellint {
namespace {

// The message as protobuf writes it; nothing if the bytes do not parse. Without `piece_bytes`, protobuf parses alone.
template <typename Root>
std::optional<std::string> Reparsed(std::string_view bytes, size_t piece_bytes = 0) {
  google::protobuf::Arena arena;
  google::protobuf::Message& root = *Root::default_instance().New(&arena);
  const bool parsed =
      piece_bytes == 0 ? ParseBinary(bytes, root) : ParseInPieces(bytes, root, MergeSharingAttrs, piece_bytes);
  return parsed ? std::optional(root.SerializeAsString()) : std::nullopt;
}

std::string FieldOfBytes(int number, const std::string& body) {
  return EncodeVarint(static_cast<uint64_t>(number) << 3U | 2U) + EncodeVarint(body.size()) + body;
}

TEST(ParallelParse, AgreesWithProtobufOnADamagedModel) {
  SilenceProtobufLog();
  const std::string model = *Disk().Read(SourcePath("examples/healthy/sentiment/saved_model.pb"), kMaxMessageBytes);
  ASSERT_TRUE(Reparsed<tensorflow::SavedModel>(model));
  int refused = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::string bytes = model;
    if (seed > 0) bytes[random() % bytes.size()] = static_cast<char>(random());
    const std::optional<std::string> expected = Reparsed<tensorflow::SavedModel>(bytes);
    refused += expected ? 0 : 1;
    ASSERT_EQ(Reparsed<tensorflow::SavedModel>(bytes, size_t{4} << (seed % 7)), expected) << "seed " << seed;
  }
  EXPECT_GT(refused, 50);
  EXPECT_LT(refused, 250);
}

TEST(ParallelParse, KeepsTheOrderOfAMessageThatIsGivenTwice) {
  std::string many;
  for (int i = 0; i < 100; ++i) many += FieldOfBytes(1, FieldOfBytes(1, fmt::format("n{}", i)));
  const std::string one = FieldOfBytes(1, FieldOfBytes(1, "between"));
  const std::string bytes = FieldOfBytes(2, many) + FieldOfBytes(2, one) + FieldOfBytes(2, many);
  EXPECT_EQ(Reparsed<tensorflow::MetaGraphDef>(bytes, 16), FieldOfBytes(2, many + one + many));
}

TEST(ParallelParse, NestsAsDeepAsProtobuf) {
  SilenceProtobufLog();
  // A node's full type holds further ones.
  for (const int depth : {kMaxMessageDepth, kMaxMessageDepth + 1}) {
    std::string type;
    for (int level = 2; level < depth; ++level) type = FieldOfBytes(2, type);
    std::string graph;
    for (int i = 0; i < 100; ++i) graph += FieldOfBytes(1, FieldOfBytes(7, type));
    for (const size_t piece_bytes : {0, 1, 16, 1000})
      EXPECT_EQ(Reparsed<tensorflow::GraphDef>(graph, piece_bytes).has_value(), depth == kMaxMessageDepth);
  }
}

// Large enough for every pass to be shared between threads. The last two nodes are of int32: one is fed floats, and
// the other a node that is not there.
TEST(ParallelParse, FindsAFaultAtTheEndOfALargeGraphWhereItIs) {
  constexpr int kNodes = 12'000;
  const auto name_of = [](int i) { return fmt::format("{:x<100}{}", "", i); };
  tensorflow::GraphDef graph;
  for (int i = 0; i < kNodes; ++i) {
    tensorflow::NodeDef& node = *graph.add_node();
    node.set_name(name_of(i));
    node.set_op(i == 0 ? "Placeholder" : "Relu");
    if (i > 0) node.add_input(name_of(i == kNodes - 1 ? kNodes : i - 1));
    tensorflow::NodeDef::AttrEntry& attr = *node.add_attr();
    attr.set_key(i == 0 ? "dtype" : "T");
    attr.mutable_value()->set_type(i >= kNodes - 2 ? tensorflow::DT_INT32 : tensorflow::DT_FLOAT);
  }
  ASSERT_GT(graph.ByteSizeLong(), 16 * kParsedPieceBytes);
  const Sandbox sandbox;
  ASSERT_TRUE(sandbox.Write("graph.pb", graph.SerializeAsString()));
  ASSERT_TRUE(sandbox.Write("modellint.yaml",
                            "custom: [{id: a/b, each: tensorflow.AttrValue, require: {type: {in: [DT_FLOAT]}}}]"));
  const std::string fields = R"sh(| grep -oE '"(rule|field)":"[^,]*')sh";
  const std::string expected = R"("rule":"graph/dangling-input"
"field":"node[11999].input[0]"
"rule":"graph/type-mismatch"
"field":"node[11998].input[0]"
"rule":"a/b"
"field":"node[11998].attr[\"T\"].type"
"rule":"a/b"
"field":"node[11999].attr[\"T\"].type"
)";
  for (const int jobs : {1, 4})
    EXPECT_EQ(sandbox.Run(fmt::format("modellint check --format json --jobs {} {}", jobs, fields)).out, expected);
}

}  // namespace
}  // namespace modellint
