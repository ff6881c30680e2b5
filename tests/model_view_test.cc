// What the shared rules do with a model's neutral view, whatever its format.
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "base/disk.h"
#include "engine/runner.h"
#include "model/discovery.h"
#include "model/format.h"
#include "rules/catalog.h"
#include "tests/support/sandbox.h"

namespace modellint {
namespace {

// A format of nothing but float32 values.
class RawFloats final : public Model {
 public:
  RawFloats(const ModelSource& source, const ModelOptions& options)
      : Model(source, options), file_(tree().Open(path())) {}

  void ForEachTensor(TensorChoice /*choice*/, const TensorVisitor& visit) const override {
    const auto bytes = static_cast<int64_t>(file_->size());
    visit({.name = "all",
           .description = "tensor 'all'",
           .place = InFile(path()),
           .dtype = tensorflow::DT_FLOAT,
           .shape = Shape({bytes / 4}),
           .bytes = bytes,
           .content = {.size = file_->size(), .file = &*file_}});
  }

 private:
  Result<File> file_;
};

constexpr Format kRawFloatsFormat = {
    .claim =
        [](const Folder& folder, const FolderEntry& entry, Mention /*mention*/) {
          return entry.name.ends_with(".raw") ? std::optional(Claim{{folder.FileModel("raw", entry.name)}})
                                              : std::nullopt;
        },
    .load = [](const ModelSource& source, const ModelOptions& options) -> std::unique_ptr<Model> {
      return std::make_unique<RawFloats>(source, options);
    },
};

class NewFormat : public testing::Test {
 protected:
  // Of three values, the second of them NaN.
  std::unique_ptr<Model> Load(ReadDepth depth) {
    const std::vector<float> values = {1, std::numeric_limits<float>::quiet_NaN(), 3};
    EXPECT_TRUE(
        sandbox.Write("weights.raw", {reinterpret_cast<const char*>(values.data()), sizeof(float) * values.size()}));
    const std::vector<const Format*> formats = {&kRawFloatsFormat};
    return Model::Load(Discover(Disk(), formats, std::vector{sandbox.PathOf(".")})->models.at(0), {.depth = depth});
  }

  static std::vector<std::string> Messages(Model& model, const RuleList& rules = Catalog()) {
    std::vector<std::string> messages;
    for (const Diagnostic& diagnostic : RunRules(model, Settings::Defaults(rules)))
      messages.push_back(diagnostic.message);
    return messages;
  }

  Sandbox sandbox;
};

TEST_F(NewFormat, GetsItsValuesScanned) {
  EXPECT_EQ(Messages(*Load(ReadDepth::kValues)),
            std::vector<std::string>{"tensor 'all' (float32 [3]) has 1 NaN value, at [1]"});
}

TEST_F(NewFormat, IsNotScannedAtALesserDepth) { EXPECT_TRUE(Messages(*Load(ReadDepth::kChecksums)).empty()); }

TEST_F(NewFormat, IsReportedIfItShrinksBeforeTheScan) {
  const auto model = Load(ReadDepth::kValues);
  ASSERT_EQ(sandbox.Run("truncate --size 4 weights.raw").status, 0);
  EXPECT_EQ(Messages(*model),
            std::vector<std::string>{"'weights.raw' cannot be read: it became shorter while it was being read"});
}

TEST_F(NewFormat, ARuleCannotReadAnOptionThatItDoesNotList) {
  static constexpr Option<int64_t> kUnlisted{"limit", ""};
  const Rule rule = {.id = "test/unlisted", .check = [](const Model& /*model*/, Reporter& out) { out.Get(kUnlisted); }};
  EXPECT_THROW(Messages(*Load(ReadDepth::kStructure), {&rule}), std::logic_error);
}

TEST(Settings, ValuesAreScannedOnlyForARuleThatNeedsThem) {
  Settings settings = Settings::Defaults(Catalog());
  EXPECT_TRUE(settings.ScansValues());
  for (RuleSetting& setting : settings.rules) {
    if (setting.rule->family() == "weights") setting.severity = Severity::kOff;
  }
  EXPECT_FALSE(settings.ScansValues());
}

}  // namespace
}  // namespace modellint
