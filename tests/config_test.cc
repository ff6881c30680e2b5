#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "base/byte_size.h"
#include "config/keys.h"
#include "config/schema.h"
#include "engine/stable_name.h"
#include "rules/catalog.h"

namespace modellint {
namespace {

TEST(ConfigSchema, HasTheKeysThatTheReaderTakes) {
  const auto schema = nlohmann::ordered_json::parse(ConfigSchema(Catalog()));
  const std::vector<std::pair<std::string, ConfigKeys>> maps = {{"", TopLevelKeys()},
                                                                {"target", TargetKeys()},
                                                                {"override", OverrideKeys()},
                                                                {"conversion", ConversionKeys()},
                                                                {"restore", RestoreKeys()},
                                                                {"waiver", WaiverKeys()},
                                                                {"customRule", CustomRuleKeys()},
                                                                {"tests", TestKeys()},
                                                                {"countRange", CountKeys()},
                                                                {"signature", SignatureKeys()}};
  for (const auto& [name, keys] : maps) {
    const auto& definition = name.empty() ? schema : schema.at("definitions").at(name);
    std::vector<std::string> listed;
    for (const auto& property : definition.at("properties").items()) listed.push_back(property.key());
    EXPECT_EQ(listed, std::vector<std::string>(keys.begin(), keys.end())) << name;
    EXPECT_EQ(definition.at("additionalProperties"), false) << name;
  }
}

TEST(ConfigSize, IsExact) {
  EXPECT_EQ(*ParseSize("010"), 10);
  EXPECT_EQ(*ParseSize("4.35 MB"), 4'350'000);
  EXPECT_EQ(*ParseSize("1.5GiB"), 1'610'612'736);
  EXPECT_EQ(*ParseSize("0.9999999999999999999999kB"), 999);
  for (const char* bad : {"", "MB", "1.", ".5", "1.2.3", "1 ", "1e3", "1mb", "9223372036854775808"}) {
    EXPECT_FALSE(ParseSize(bad)) << bad;
  }
}

TEST(StableName, DropsOnlyTheNumbersOfAnExport) {
  EXPECT_EQ(WithoutExportNumbers("__inference_dense_1_layer_call_fn_123:dense_1/MatMul_2"),
            "__inference_dense_1_layer_call_fn:dense_1/MatMul_2");
  EXPECT_EQ(WithoutExportNumbers("'__inference_<lambda>_7' calls '__inference___backward_f_12_40'"),
            "'__inference_<lambda>' calls '__inference___backward_f'");
  EXPECT_EQ(WithoutExportNumbers("lstm_1_while_body_88_grad_301 cond_1_true_9"), "lstm_1_while_body_grad cond_1_true");
  EXPECT_EQ(WithoutExportNumbers("dense/StatefulPartitionedCall_12:3"), "dense/StatefulPartitionedCall:3");
  for (const char* kept : {"Const_2", "cond_1", "res_body_1/kernel", "embedding/part_9"}) {
    EXPECT_EQ(WithoutExportNumbers(kept), kept);
  }
  EXPECT_EQ(StableFieldPath(R"(meta_graphs[0].graph_def.node[7].attr["T"].input[1])"),
            R"(meta_graphs.graph_def.node.attr["T"].input[1])");
}

}  // namespace
}  // namespace modellint
