// Permissions do not bind root, so a tree stands in for them.
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "base/disk.h"
#include "base/path.h"
#include "formats/formats.h"
#include "model/discovery.h"
#include "model/model.h"
#include "tests/support/sandbox.h"

namespace modellint {
namespace {

// The disk, with one folder that may not be entered.
class TreeWithClosedFolder final : public Tree {
 public:
  TreeWithClosedFolder(std::string closed, bool may_list) : closed_(std::move(closed)), may_list_(may_list) {}

  Result<File> Open(const std::string& path) const override {
    if (IsHidden(path)) return Fail("permission denied");
    return Disk().Open(path);
  }
  EntryType TypeOf(const std::string& path) const override {
    return IsHidden(path) ? EntryType::kMissing : Disk().TypeOf(path);
  }
  Result<Listing> List(const std::string& folder) const override {
    if (AbsolutePath(folder) == closed_ && !may_list_) return Fail("permission denied");
    return Disk().List(folder);
  }
  std::string RealPath(const std::string& path) const override { return Disk().RealPath(path); }

 private:
  bool IsHidden(const std::string& path) const { return AbsolutePath(path).starts_with(closed_ + "/"); }

  std::string closed_;
  bool may_list_;
};

std::vector<std::string> FileFaultMessages(const Tree& tree, const std::string& path) {
  const Result<Discovery> found = Discover(tree, Formats(), {&path, 1});
  std::vector<std::string> messages;
  for (const FileFault& fault : Model::Load(found->models.at(0))->FileFaults()) messages.push_back(fault.fault.message);
  return messages;
}

TEST(ClosedFolder, IsNamedAsTheCause) {
  const Sandbox sandbox;
  ASSERT_EQ(sandbox.Run(R"(cp -r "$EXAMPLES/healthy/sentiment" m)").status, 0);
  ASSERT_TRUE(sandbox.Write("checkpoint", R"(model_checkpoint_path: "m/variables/variables")"));
  EXPECT_TRUE(FileFaultMessages(Disk(), sandbox.PathOf("m")).empty());
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"m", "assets"}, {"m", "variables"}, {"checkpoint", "variables"}};
  for (const auto& [model, folder] : cases) {
    for (const bool may_list : {false, true}) {
      const TreeWithClosedFolder tree(sandbox.PathOf("m/" + folder), may_list);
      EXPECT_EQ(FileFaultMessages(tree, sandbox.PathOf(model)),
                std::vector{"'" + folder + "' cannot be read: permission denied"});
    }
  }
}

TEST(ClosedFolder, IsNamedWhenItHoldsWhatIsRestored) {
  const Sandbox sandbox;
  ASSERT_EQ(sandbox.Run(R"(cp -r "$EXAMPLES/healthy/sentiment" m && mkdir old)").status, 0);
  const TreeWithClosedFolder tree(sandbox.PathOf("old"), /*may_list=*/false);
  const std::string path = sandbox.PathOf("m");
  const Result<Discovery> found = Discover(tree, Formats(), {&path, 1});
  for (const char* weights : {"old", "old/model.ckpt", "old/model.safetensors"}) {
    const auto model = Model::Load(found->models.at(0), {.restores = {{DisplayPath(sandbox.PathOf(weights))}}});
    const std::vector<FileFault> faults = model->FileFaults();
    ASSERT_EQ(faults.size(), 1) << weights;
    EXPECT_EQ(faults.front().fault.message, "'old' cannot be read: permission denied");
  }
}

}  // namespace
}  // namespace modellint
