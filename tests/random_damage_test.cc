#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "base/disk.h"
#include "engine/runner.h"
#include "formats/formats.h"
#include "model/discovery.h"
#include "rules/catalog.h"
#include "tests/support/case_folder.h"

namespace modellint {
namespace {

// Changes that mostly leave JSON well-formed, so that they reach what lies behind the parser.
std::string RandomlyDamaged(std::string bytes, std::mt19937& random) {
  const std::vector<std::string> values = {"null", "-1", "[]", "{}", "\"\"", "0", "1e30", "4611686018427387904",
                                           "[[0]]"};
  const size_t at = random() % bytes.size();
  const size_t start = bytes.find_first_of("0123456789\"", std::min(bytes.find(':', at), bytes.size()));
  switch (random() % 4) {
    case 0:
      return bytes.substr(0, at);
    case 1:
      bytes[at] = static_cast<char>(bytes[at] ^ (1U << (random() % 8)));
      return bytes;
    default:
      if (start == std::string::npos) return bytes + "x";
      const size_t end = bytes[start] == '"' ? bytes.find('"', start + 1) + 1 : start + 1;
      return bytes.replace(start, end - start, values[random() % values.size()]);
  }
}

// The number of findings; the folder must still hold a model.
size_t FindingsIn(const std::string& folder) {
  static const Settings settings = Settings::Defaults(Catalog());
  const Result<Discovery> found = Discover(Disk(), Formats(), {&folder, 1});
  EXPECT_FALSE(found->models.empty());
  size_t findings = 0;
  for (const ModelSource& source : found->models) {
    if (const auto model = Model::Load(source)) findings += RunRules(*model, settings).size();
  }
  return findings;
}

void ExpectReportsOnDamage(const std::string& fixture, const std::string& file) {
  constexpr int kRounds = 100;
  CaseFolder folder;
  ASSERT_TRUE(folder.Apply({.words = {"include", fixture}}) && folder.Flush());
  const Sandbox& sandbox = folder.sandbox();
  ASSERT_EQ(FindingsIn(sandbox.folder()), 0);
  const std::string whole = *sandbox.Read(file);
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): each run does the same.
  int noticed = 0;
  for (int round = 0; round < kRounds; ++round) {
    const std::string damaged = RandomlyDamaged(whole, random);
    SCOPED_TRACE(damaged);
    ASSERT_TRUE(sandbox.Write(file, damaged));
    noticed += FindingsIn(sandbox.folder()) > 0 ? 1 : 0;
  }
  EXPECT_GT(noticed, kRounds / 3);
}

TEST(RandomDamage, ToASafetensorsShard) {
  ExpectReportsOnDamage("sharded_safetensors", "model-00001-of-00002.safetensors");
}
TEST(RandomDamage, ToASafetensorsIndex) {
  ExpectReportsOnDamage("sharded_safetensors", "model.safetensors.index.json");
}
TEST(RandomDamage, ToAKerasConfig) { ExpectReportsOnDamage("keras_folder", "model/config.json"); }
TEST(RandomDamage, ToALayersModel) { ExpectReportsOnDamage("tfjs_layers", "model.json"); }
TEST(RandomDamage, ToAGraphModel) { ExpectReportsOnDamage("tfjs_graph", "model.json"); }

}  // namespace
}  // namespace modellint
