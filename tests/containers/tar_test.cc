#include <random>
#include <string>

#include <gtest/gtest.h>

#include "base/archive/sparse_member.h"
#include "base/archive/spool.h"
#include "base/archive/tar_tree.h"
#include "formats/archive/open_archive.h"
#include "tests/support/memory_file.h"

namespace modellint {
namespace {

auto TarOfBytes(const std::string& bytes) { return OpenTar(FileOfBytes("a.tar", bytes), "/real/a.tar"); }

std::string NoiseOf(size_t size) {
  std::mt19937 random(1);
  std::string bytes(size, '\0');
  for (size_t i = 0; i < size; i += 3) bytes[i] = static_cast<char>(random());
  return bytes;
}

TEST(Tar, IsAFolder) {
  const std::string long_name(150, 'n');
  for (const char* kind : {"tar", "tar.gz"}) {
    const auto tar = TarOfBytes(
        EncodedBytes(kind, "> ./d/x\nold\n> kept == d/x\n> d/x\nnew\n> l -> d\n> empty/\n> " + long_name + "\nlong"));
    ASSERT_TRUE(tar) << tar.error().predicate;
    EXPECT_EQ(*(*tar)->Read("a.tar/l/x", 100), "new\n");
    EXPECT_EQ(*(*tar)->Read("a.tar/kept", 100), "old\n");
    EXPECT_EQ(*(*tar)->Read("a.tar/" + long_name, 100), "long\n");
    EXPECT_TRUE((*tar)->IsFolder("a.tar/empty"));
  }
}

TEST(Tar, KeepsTheBytesOfALargeMemberInOrder) {
  const std::string content = NoiseOf(size_t{1} << 20U) + std::string(size_t{2} << 20U, '\0') + "end";
  const auto tar = TarOfBytes(PackFiles("tar.gz", {{"big", content}, {"small", "b"}}));
  EXPECT_TRUE(*(*tar)->Read("a.tar/big", content.size()) == content);
  EXPECT_EQ(*(*tar)->Read("a.tar/small", 1), "b");
}

TEST(Tar, ReadsGzipMembersInARow) {
  const std::string content = NoiseOf(700'000);
  const std::string plain = PackFiles("tar", {{"big", content}});
  for (const size_t step : {1000, 65280, 400'001}) {
    std::string packed;
    for (size_t at = 0; at < plain.size(); at += step) packed += Gzipped(plain.substr(at, step));
    const auto tar = TarOfBytes(packed + Gzipped("") + std::string(100, '\0'));
    ASSERT_TRUE(tar) << step << " " << tar.error().predicate;
    EXPECT_TRUE(*(*tar)->Read("a.tar/big", content.size()) == content) << step;
  }
}

TEST(Tar, KnowsEveryCutOfAGzipStream) {
  const std::string bytes = EncodedBytes("tar.gz", "> x\ntext\n> y\nmore");
  for (size_t size = 2; size < bytes.size(); ++size) {
    const auto tar = TarOfBytes(bytes.substr(0, size));
    ASSERT_FALSE(tar) << size;
    EXPECT_EQ(tar.error().kind, ArchiveFault::Kind::kTruncated) << size;
  }
}

TEST(Tar, KnowsACutInsideAHeaderOrAMember) {
  const std::string bytes = EncodedBytes("tar", "> x\ntext\n> y\nmore");
  EXPECT_EQ(TarOfBytes(bytes.substr(0, 300)).error().predicate, "is cut short: the tar ends inside its first header");
  EXPECT_EQ(TarOfBytes(bytes.substr(0, 514)).error().predicate, "is cut short: the tar ends inside 'x'");
  EXPECT_EQ(TarOfBytes(bytes.substr(0, 1100)).error().predicate, "is cut short: the tar ends after 'x'");
  EXPECT_TRUE(TarOfBytes(bytes.substr(0, 2048)));  // Neither tar nor Python needs the zeros at the end.
}

TEST(Tar, TellsZerosThatHideMembersFromItsEnd) {
  const std::string bytes = EncodedBytes("tar", "> x\ntext\n> y\nmore\n> z\nlast");
  for (const size_t zeros : {512, 1024}) {
    const auto tar = TarOfBytes(std::string(bytes).replace(1024, zeros, zeros, '\0'));
    ASSERT_FALSE(tar) << zeros;
    EXPECT_EQ(tar.error().predicate, "is damaged: zeros after 'x' end the tar, and the rest is never unpacked");
  }
  EXPECT_FALSE(TarOfBytes(std::string(size_t{2} << 20U, '\0')));
  EXPECT_TRUE(TarOfBytes(std::string(10240, '\0')));
  EXPECT_TRUE(TarOfBytes(bytes + std::string(size_t{3} << 20U, '\0')));
  EXPECT_TRUE(TarOfBytes(bytes + "d41d8cd98f00b204e9800998ecf8427e  model.tar\n"));
}

TEST(Tar, NoFlippedByteOfAGzipStreamChangesAMemberUnnoticed) {
  const std::string content = NoiseOf(300);
  const std::string bytes = PackFiles("tar.gz", {{"x", content}});
  size_t refused = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 << (at % 8)));
    const auto tar = TarOfBytes(damaged);
    refused += tar ? 0 : 1;
    EXPECT_TRUE(!tar || *(*tar)->Read("a.tar/x", 1000) == content) << at;
  }
  EXPECT_GT(refused, bytes.size() * 9 / 10);
}

TEST(Tar, StopsAtTheAllowance) {
  const auto allowance = std::make_shared<UnpackAllowance>(0);
  ASSERT_TRUE(allowance->Take(allowance->left() - 100'000));
  const File file = FileOfBytes("a.tgz", PackFiles("tar.gz", {{"x", std::string(200'000, 'x')}}));
  EXPECT_EQ(OpenTar(WithAllowance(file, allowance), "/a.tgz").error().predicate,
            "unpacks to more than 1 GiB, the limit for a file of its size");
}

TEST(Tar, RefusesTooManyMembers) {
  const std::string header = EncodedBytes("tar", "> x").substr(0, 512);
  std::string thousand;
  for (int i = 0; i < 1000; ++i) thousand += header;
  const std::string packed_thousand = Gzipped(thousand);
  std::string packed;
  for (uint64_t count = 0; count <= kMaxArchiveMembers; count += 1000) packed += packed_thousand;
  EXPECT_EQ(TarOfBytes(packed).error().predicate, "has more members than the limit of 200000");
}

TEST(SparseMember, HasZerosBetweenItsRanges) {
  using namespace std::string_literals;
  const File stored = FileOfBytes("x", "abcde");
  const auto whole = SparseMember(stored, std::vector<FileRange>{{1, 2}, {5, 3}, {10, 0}}, 10);
  ASSERT_TRUE(whole);
  EXPECT_EQ(*whole->Read(0, 10), "\0ab\0\0cde\0\0"s);
  EXPECT_EQ(*whole->Read(2, 4), "b\0\0c"s);
  EXPECT_FALSE(SparseMember(stored, std::vector<FileRange>{{5, 3}, {1, 2}}, 10));
  EXPECT_FALSE(SparseMember(stored, std::vector<FileRange>{{0, 6}}, 10));
  EXPECT_FALSE(SparseMember(stored, std::vector<FileRange>{{8, 3}}, 10));
}

TEST(Glance, TellsModelsFromDataUnderTheSameEnding) {
  const auto is_searched = [](const std::string& name, const std::string& bytes) {
    const File file = FileOfBytes("run.zip", PackFiles("zip", {{name, bytes}, {"rows", std::string(5 << 20U, 'x')}}));
    return OpenArchive(file, "/run.zip", ArchiveEffort::kGlance).members != nullptr;
  };
  EXPECT_TRUE(is_searched("net.h5", EncodedBytes("hdf5", "@layer_names[] = dense")));
  EXPECT_FALSE(is_searched("train.h5", EncodedBytes("hdf5", "images float32 [2]")));
  EXPECT_TRUE(is_searched("net.pbtxt", "node { name: 'x' op: 'Placeholder' }"));
  EXPECT_FALSE(is_searched("labels.pbtxt", "item { id: 1 name: 'cat' }"));
  EXPECT_TRUE(is_searched("net.pb", EncodedBytes("tensorflow.GraphDef", "node { name: 'x' op: 'Placeholder' }")));
  EXPECT_FALSE(is_searched("batches.meta", "\x80\x02}q\x01"));
  EXPECT_TRUE(is_searched("a/net.safetensors", ""));
  EXPECT_FALSE(is_searched("a/._net.safetensors", ""));
}

}  // namespace
}  // namespace modellint
