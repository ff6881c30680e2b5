#include <sys/resource.h>

#include <csignal>
#include <string>

#include <gtest/gtest.h>

#include "base/archive/zip_tree.h"
#include "base/child_process.h"
#include "base/parallel.h"
#include "formats/hdf5/hdf5_file.h"
#include "model/content_scan.h"
#include "tests/support/memory_file.h"

namespace modellint {
namespace {

std::unique_ptr<Hdf5File> Hdf5Of(const File& file, Hdf5File::RootTest is_wanted = nullptr) {
  auto read = Hdf5File::Read(file, is_wanted);
  if (!read) throw std::invalid_argument(read.error().fault.message);
  return std::move(*read);
}

std::unique_ptr<Hdf5File> Hdf5Of(const std::string& text) {
  return Hdf5Of(FileOfBytes("m.h5", EncodedBytes("hdf5", text)));
}

ValueScan ScanOfDataset(const Hdf5Node& node) {
  ContentScan scan{node.dtype, node.content};
  EXPECT_FALSE(ScanContents({&scan, 1}));
  return scan.result;
}

FileFault Hdf5FaultOf(const std::string& bytes) { return Hdf5File::Read(FileOfBytes("m.h5", bytes)).error(); }

TEST(Hdf5, GivesAttributes) {
  const auto file = Hdf5Of("@one = a b\n  c\n@old fixed = x\ng/\n@many[] = p qq\n@padded[] fixed = p qq\n@none[] =");
  EXPECT_EQ(*file->root().Text("one"), "a b c");
  EXPECT_EQ(*file->root().Text("old"), "x");
  const Hdf5Node& group = *file->Find("g");
  EXPECT_EQ(group.Attribute("many")->strings, (std::vector<std::string>{"p", "qq"}));
  EXPECT_EQ(group.Attribute("padded")->strings, (std::vector<std::string>{"p", "qq"}));
  EXPECT_EQ(group.Attribute("none")->count, 0);
  EXPECT_EQ(group.Text("many"), nullptr);
}

TEST(Hdf5, NamesEachType) {
  for (const std::string type : {"float16", "float32", "float64", "int8", "int64", "uint16", "bool", "complex64"}) {
    const auto file = Hdf5Of("a/d " + type + " [2, 3]");
    const Hdf5Node& node = *file->Find("/a/d");
    EXPECT_EQ(TypeName(node.dtype), type);
    EXPECT_EQ(node.shape.ToString(), "[2, 3]");
    EXPECT_EQ(node.content.size, 6 * ByteWidth(node.dtype)) << type;
  }
  const auto file = Hdf5Of("o opaque16 [3]\ns string [] = hi");
  EXPECT_EQ(file->Find("o")->element, Hdf5Node::Element::kOpaque);
  EXPECT_EQ(file->Find("o")->content.size, 6);
  EXPECT_EQ(file->Find("s")->dtype, tensorflow::DT_STRING);
}

TEST(Hdf5, ShowsTheValuesOfEveryStorage) {
  for (const std::string storage : {"", "compact", "big-endian", "chunks=2,2", "chunks=3,1 gzip"}) {
    const auto file = Hdf5Of("d float32 [3, 3] " + storage + " = 1 2 3 4 5 nan 7 inf 9");
    EXPECT_FALSE(file->UnpackValues());
    const ValueScan scan = ScanOfDataset(*file->Find("d"));
    EXPECT_EQ(scan.values, 9) << storage;
    EXPECT_EQ(scan.first_nan, 5) << storage;
    EXPECT_EQ(scan.first_infinity, 7) << storage;
  }
}

TEST(Hdf5, KeepsTheOrderOfValuesAcrossBlocks) {
  std::string values;
  for (int i = 0; i < 2500; ++i) values += i == 2200 ? " nan" : " 1";
  const auto file = Hdf5Of("d float64 [2, 1250] chunks=2,1 =" + values);
  EXPECT_FALSE(file->UnpackValues());
  EXPECT_EQ(ScanOfDataset(*file->Find("d")).first_nan, 2200);
}

TEST(Hdf5, SaysWhyValuesAreNotRead) {
  const auto file = Hdf5Of("a float32 [4] chunks=2 lzf\nb float32 [100000, 100000] chunks=8,8 unwritten");
  EXPECT_FALSE(file->UnpackValues());
  EXPECT_EQ(file->Find("a")->why_unread, "it is compressed with HDF5 filter 32000");
  EXPECT_EQ(file->Find("b")->why_unread, "its file unpacks to more than 1 GiB, the limit for a file of its size");
}

TEST(Hdf5, FollowsOnlyLinksWithinTheFile) {
  const auto file = Hdf5Of(
      "g/d float32 [1]\nsoft -> g\ng/up == /\nloop -> loop\nout -> other.h5:/x\n"
      "e float32 [1] external=raw.bin\nv float32 [1] virtual=parts.h5");
  EXPECT_EQ(file->Find("soft/up/soft/d")->path, "/g/d");
  EXPECT_EQ(file->Find("loop"), nullptr);
  EXPECT_EQ(file->Find("out/y")->other_file, "other.h5");
  EXPECT_EQ(file->Find("e")->storage, Hdf5Node::Storage::kExternal);
  EXPECT_EQ(file->Find("e")->other_file, "raw.bin");
  EXPECT_EQ(file->Find("v")->storage, Hdf5Node::Storage::kVirtual);
  EXPECT_EQ(file->Find("v")->other_file, "parts.h5");
}

TEST(Hdf5, ReadsAfterAUserBlockAndInsideAZip) {
  const std::string bytes = std::string(512, 'u') + EncodedBytes("hdf5", "d float32 [3] = 1 nan 1") + "tail";
  for (const char* kind : {"zip", "deflated-zip"}) {
    const auto zip = OpenZip(FileOfBytes("m.zip", PackFiles(kind, {{"w.h5", bytes}})), "/m.zip");
    const auto file = Hdf5Of(*(*zip)->Open("m.zip/w.h5"));
    EXPECT_EQ(ScanOfDataset(*file->Find("d")).first_nan, 1);
  }
}

TEST(Hdf5, UnpacksLittleOfALargeMemberThatIsNotWanted) {
  const std::string bytes = EncodedBytes("hdf5", "rows/x float32 [3]") + std::string(size_t{20} << 20U, '\0');
  const auto zip = OpenZip(FileOfBytes("m.zip", PackFiles("deflated-zip", {{"d.h5", bytes}})), "/m.zip");
  const File member = *(*zip)->Open("m.zip/d.h5");
  const auto file = Hdf5Of(member, [](const Hdf5Node& root) { return root.Child("vars") != nullptr; });
  EXPECT_FALSE(file->is_wanted());
  EXPECT_EQ(file->nodes().size(), 2);
  EXPECT_FALSE(member.IsReady(member.size()));
  EXPECT_NE(Hdf5Of(member, [](const Hdf5Node& root) { return root.Child("rows") != nullptr; })->Find("rows/x"),
            nullptr);
}

TEST(Hdf5, TellsCutFromDamaged) {
  using Kind = FileFault::Kind;
  std::string bytes = EncodedBytes("hdf5", "g/d float32 [3]");
  for (const size_t size : {size_t{4}, size_t{8}, size_t{30}, size_t{60}, size_t{200}, bytes.size() - 1}) {
    EXPECT_EQ(Hdf5FaultOf(bytes.substr(0, size)).kind, Kind::kTruncated) << size;
  }
  EXPECT_EQ(Hdf5FaultOf(bytes.substr(0, 900)).fault.message,
            fmt::format("'m.h5' is cut short: it has 900 of the {} bytes that its HDF5 header promises", bytes.size()));
  EXPECT_EQ(Hdf5FaultOf("").kind, Kind::kEmpty);
  EXPECT_EQ(Hdf5FaultOf("words").kind, Kind::kWrongFormat);
  EXPECT_EQ(Hdf5FaultOf("\x89HDF\r\r\n\x1A\r\n").kind, Kind::kNewlineTranslated);
  bytes[bytes.rfind("TREE")] = 'X';
  EXPECT_EQ(Hdf5FaultOf(bytes).fault.message, "'m.h5' is damaged: the HDF5 object '/g' cannot be read");
}

// Release 1.10 of libhdf5 believes the size, and reads past its buffer.
TEST(Hdf5, ReportsAnAttributeThatClaimsMoreThanItHolds) {
  std::string bytes = EncodedBytes("hdf5", "@padded[] fixed = p qq");
  // The name takes 8 bytes, and the string type ends in its size.
  bytes[bytes.find("padded") + 15] = '\x10';
  EXPECT_EQ(Hdf5FaultOf(bytes).kind, FileFault::Kind::kUnparseable);
}

TEST(Hdf5, ReadsFromManyThreads) {
#ifdef MODELLINT_ADDRESS_SANITIZED
  GTEST_SKIP() << "AddressSanitizer's allocator can hang in the child of a threaded process";
#endif
  const File file = FileOfBytes("m.h5", EncodedBytes("hdf5", "d float32 [3]"));
  ParallelFor(16, [&](size_t) { EXPECT_NE(Hdf5Of(file)->Find("d"), nullptr); });
}

TEST(ChildProcess, OutlivesACrashALoopAndGreed) {
  constexpr uint64_t kMemory = uint64_t{64} << 20U;
  using Kind = ChildFailure::Kind;
  EXPECT_EQ(*RunInChild(kMemory, [] { return "answer"; }), "answer");
  EXPECT_EQ(RunInChild(kMemory, [] { return std::to_string(std::raise(SIGSEGV)); }).error().kind, Kind::kCrashed);
  EXPECT_FALSE(RunInChild(kMemory, [] { return std::string(4 * kMemory, 'x').substr(0, 1); }));
  const auto loop = [] {
    for (rusage usage{}; usage.ru_utime.tv_sec < 10;) getrusage(RUSAGE_SELF, &usage);
    return "never stopped";
  };
  EXPECT_EQ(RunInChild(kMemory, loop).error().kind, Kind::kStuck);
}

}  // namespace
}  // namespace modellint
