#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "base/crc32c.h"
#include "base/disk.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/checkpoint/tiling.h"
#include "tests/support/table_encoder.h"

namespace modellint {
namespace {

// Writes a V2 checkpoint of equal float32 tensors.
void WriteBenchBundle(const std::string& prefix, int64_t tensors, int64_t bytes_each) {
  const std::string data(bytes_each, '\x3C');
  tensorflow::BundleHeaderProto header;
  header.set_num_shards(1);
  TableRows rows = {{"", header.SerializeAsString()}};
  tensorflow::BundleEntryProto entry;
  entry.set_dtype(tensorflow::DT_FLOAT);
  entry.mutable_shape()->add_dim()->set_size(bytes_each / 4);
  entry.set_size(bytes_each);
  entry.set_crc32c(MaskCrc32c(Crc32c(data)));
  std::ofstream shard(prefix + ".data-00000-of-00001", std::ios::binary);
  for (int64_t i = 0; i < tensors; ++i) {
    entry.set_offset(i * bytes_each);
    rows.emplace_back(fmt::format("layer_{:08}/kernel", i), entry.SerializeAsString());
    shard << data;
  }
  std::ofstream(prefix + ".index", std::ios::binary) << EncodeTable(rows);
}

void VerifyCheckpoint(benchmark::State& state) {
  const auto folder = std::filesystem::temp_directory_path() / fmt::format("modellint-bench-{}", getpid());
  std::filesystem::create_directories(folder);
  const std::string prefix = (folder / "model").string();
  WriteBenchBundle(prefix, state.range(0), state.range(1));
  for ([[maybe_unused]] auto iteration : state) {
    if (!Checkpoint(Disk(), prefix, ReadDepth::kValues).sound()) state.SkipWithError("the checkpoint is not sound");
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
  state.SetBytesProcessed(state.iterations() * state.range(0) * state.range(1));
  std::filesystem::remove_all(folder);
}
BENCHMARK(VerifyCheckpoint)
    ->ArgNames({"tensors", "bytes"})
    ->Args({1, 256 << 20})
    ->Args({64, 4 << 20})
    ->Args({10'000, 16})
    ->Args({100'000, 16})
    ->Args({1'000'000, 16})
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

// A shuffled grid that lacks one slice.
void FindSliceFaults(benchmark::State& state) {
  const std::vector<int64_t> dims(state.range(0), state.range(1));
  std::vector<std::vector<Extent>> slices(ElementCount(dims).value_or(0));
  for (int64_t i = 0; i < std::ssize(slices); ++i) {
    for (int64_t rest = i; slices[i].size() < dims.size(); rest /= dims[0]) slices[i].push_back({rest % dims[0], 1});
  }
  std::shuffle(slices.begin(), slices.end(), std::mt19937(1));
  slices.pop_back();
  Tiling tiling(dims);
  for (const std::vector<Extent>& slice : slices) tiling.Add(slice);
  for ([[maybe_unused]] auto iteration : state) {
    const auto overlap = tiling.FindOverlap();
    if (!overlap || overlap->has_value() || !tiling.FindGap()) state.SkipWithError("wrong verdict");
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(slices));
}
BENCHMARK(FindSliceFaults)
    ->ArgNames({"axes", "cuts"})
    ->Args({1, 20'000})
    ->Args({1, 200'000})
    ->Args({2, 141})
    ->Args({2, 447})
    ->Args({3, 27})
    ->Args({3, 58})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace modellint
