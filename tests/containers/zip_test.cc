#include <string>

#include <gtest/gtest.h>

#include "base/archive/zip_tree.h"
#include "base/file_window.h"
#include "tests/support/memory_file.h"

namespace modellint {
namespace {

auto ZipOfBytes(const std::string& bytes) { return OpenZip(FileOfBytes("a.zip", bytes), "/real/a.zip"); }

TEST(Zip, IsAFolder) {
  for (const char* kind : {"zip", "deflated-zip", "zip64"}) {
    const std::string text =
        "> ./d/x\nold\n> d//x\nnew\n> empty\n> l -> d\n> __MACOSX/x\n> d/._x\n> ../out\n> up -> ..";
    const auto zip = ZipOfBytes("a preamble" + EncodedBytes(kind, text));
    ASSERT_TRUE(zip) << zip.error().predicate;
    const MemberTree& tree = **zip;
    std::string names;
    for (const FolderEntry& entry : tree.EntriesOf("a.zip")) names += entry.name + " ";
    EXPECT_EQ(names, "d empty l up ");
    EXPECT_EQ(tree.EntriesOf("a.zip/d").size(), 1);
    EXPECT_EQ(*tree.Read("a.zip/l/x", 100), "new\n");
    EXPECT_EQ(*tree.Read("a.zip/empty", 100), "");
    EXPECT_EQ(tree.RealPath("a.zip/l/x"), "/real/a.zip/d/x");
    EXPECT_EQ(tree.TypeOf("a.zip/up"), EntryType::kOther);
    EXPECT_EQ(tree.TypeOf("a.zip/../out"), EntryType::kMissing);
    EXPECT_FALSE(tree.VerifyAll());
  }
}

TEST(Zip, PartsNamesByBackslashesOnlyIfMadeOnWindows) {
  std::string bytes = EncodedBytes("zip", "> d\\x\ntext");
  EXPECT_TRUE((*ZipOfBytes(bytes))->IsFile("a.zip/d\\x"));
  bytes[bytes.find("PK\1\2") + 5] = '\0';
  EXPECT_EQ(*(*ZipOfBytes(bytes))->Read("a.zip/d/x", 100), "text\n");
}

TEST(Zip, RefusesAMemberWhoseNamesDiffer) {
  std::string bytes = EncodedBytes("zip", "> name\ntext");
  bytes[bytes.rfind("name")] = 'g';
  EXPECT_EQ((*ZipOfBytes(bytes))->VerifyAll().value_or(ArchiveFault()).predicate,
            "is damaged: the header of 'game' does not agree with the zip's list of members");
}

TEST(Zip, ListsEveryMemberWhateverCountIsStated) {
  std::string bytes = EncodedBytes("zip", "> x\n> y\n> z");
  bytes[bytes.size() - 14] = bytes[bytes.size() - 12] = 1;
  EXPECT_EQ((*ZipOfBytes(bytes))->members().size(), 3);
}

TEST(Zip, ChecksumsCoverEveryRangeOfALargeMember) {
  std::string content(2 * kBytesPerTask + 5, 'a');
  std::string bytes = PackFiles("zip", {{"big", content}, {"small", "b"}});
  EXPECT_FALSE((*ZipOfBytes(bytes))->VerifyAll());
  bytes[kBytesPerTask + 100] = 'b';
  const auto zip = ZipOfBytes(bytes);
  EXPECT_FALSE((*zip)->Verify(std::vector<std::string>{"a.zip/small"}));
  EXPECT_EQ((*zip)->VerifyAll().value_or(ArchiveFault()).predicate,
            "is damaged: the bytes of 'big' do not match their checksum");
}

TEST(Zip, UnpacksOnlyAsFarAsItIsRead) {
  std::string content(size_t{2} << 20U, '\0');
  for (size_t i = 0; i < content.size() / 2; i += 997) content[i] = static_cast<char>(i);
  const auto zip = ZipOfBytes(PackFiles("deflated-zip", {{"big", content}}));
  const File file = *(*zip)->Open("a.zip/big");
  EXPECT_EQ(*file.Read(0, 1000), content.substr(0, 1000));
  EXPECT_FALSE(file.IsReady(file.size()));
  EXPECT_TRUE(*file.Read(0, file.size()) == content);
  EXPECT_FALSE((*zip)->VerifyAll());
}

TEST(Zip, TellsCutFromDamaged) {
  using Kind = ArchiveFault::Kind;
  const std::string bytes = EncodedBytes("zip", "> inner.zip as zip\n>> x\ntext\n> y\nmore");
  for (size_t size = 4; size < bytes.size(); ++size) {
    const auto zip = ZipOfBytes(bytes.substr(0, size));
    ASSERT_FALSE(zip) << size;
    EXPECT_EQ(zip.error().kind, Kind::kTruncated) << size;
  }
  std::string damaged = bytes;
  damaged[damaged.rfind("PK\1\2")] = 'X';
  EXPECT_EQ(ZipOfBytes(damaged).error().kind, Kind::kDamaged);
  EXPECT_EQ(ZipOfBytes("words").error().kind, Kind::kNoArchive);
  EXPECT_TRUE((*ZipOfBytes(EncodedBytes("zip", "")))->members().empty());
}

}  // namespace
}  // namespace modellint
