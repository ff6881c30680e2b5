#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "base/disk.h"
#include "base/text.h"
#include "formats/keras/layers/infer.h"
#include "formats/keras/weights/flat_weights.h"
#include "tests/support/paths.h"

namespace modellint {
namespace {

// A functional model of the record's one layer.
KerasJson ModelOfRecord(const KerasJson& record) {
  KerasJson config = {{"name", "model"}};
  for (const KerasJson& shape : record["inputs"]) {
    const std::string name = config["layers"].empty() ? "a" : "b";
    config["layers"].push_back({{"module", "keras.layers"},
                                {"class_name", "InputLayer"},
                                {"name", name},
                                {"config", {{"name", name}, {"batch_shape", shape}}},
                                {"inbound_nodes", KerasJson::array()}});
    config["input_layers"].push_back({name, 0, 0});
  }
  config["layers"].push_back(record["layer"]);
  for (size_t i = 0; i < record["outputs"].size(); ++i)
    config["output_layers"].push_back({record["layer"]["name"], 0, i});
  return {{"module", "keras.src.models.functional"}, {"class_name", "Functional"}, {"config", config}};
}

KerasJson AsRecorded(const std::vector<Shape>& shapes) {
  KerasJson list = KerasJson::array();
  for (const Shape& shape : shapes) {
    KerasJson& sizes = list.emplace_back(shape.has_rank() ? KerasJson::array() : KerasJson("unknown"));
    for (const int64_t size : shape.dims()) sizes.push_back(size < 0 ? KerasJson() : KerasJson(size));
  }
  return list;
}

// tools/keras/record_layers.py asked Keras 3.15.
TEST(KerasLayers, HaveTheShapesThatKerasGivesThem) {
  const Result<std::string> text = Disk().Read(SourcePath("tests/data/keras_layers.jsonl"), INT32_MAX);
  ASSERT_TRUE(text);
  std::set<std::string> classes;
  for (const std::string_view line : Split(Trim(*text), '\n')) {
    const KerasJson record = *ParseKerasJson(std::string(line));
    SCOPED_TRACE(record["layer"]["name"].dump());
    classes.insert(record["layer"]["class_name"].get<std::string>());
    const KerasJson config = ModelOfRecord(record);
    KerasLoader loader({.version = "3.15", .writer = "3.15", .file = "model.keras"});
    KerasLayer model = ReadKerasModel(config, loader);
    InferLayers(model, loader);
    for (const RuleFault& error : loader.Errors()) ADD_FAILURE() << error.fault.message;

    EXPECT_EQ(AsRecorded(model.output_shapes.value_or(std::vector<Shape>())).dump(), record["outputs"].dump());
    std::vector<Shape> weights;
    for (const FlatWeight& weight : FlatWeightsOf(model).value_or(std::vector<FlatWeight>()))
      weights.push_back(weight.variable->shape);
    // A wrapper lists what it borrows before its own, and that of its part after.
    if (record["layer"]["class_name"] == "SpectralNormalization") std::swap(weights.at(0), weights.at(1));
    EXPECT_EQ(AsRecorded(weights).dump(), record["weights"].dump());
  }
  EXPECT_GT(classes.size(), 90U);
}

}  // namespace
}  // namespace modellint
