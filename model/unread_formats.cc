#include "model/unread_formats.h"

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/core.h>

#include "base/path.h"
#include "base/text.h"

namespace modellint {
namespace {

struct UnreadFormat {
  std::string_view ending;
  std::string_view format;
};

// Only endings that hardly anything else has.
constexpr auto kUnreadFormats = std::to_array<UnreadFormat>({
    {".onnx", "ONNX"},
    {".ort", "ONNX"},
    {".pt", "PyTorch"},
    {".pth", "PyTorch"},
    {".ptl", "PyTorch"},
    {".pte", "PyTorch"},
    {".pt2", "PyTorch"},
    {".torchscript", "PyTorch"},
    {".mar", "PyTorch"},
    {".pth.tar", "PyTorch"},
    {".pt.tar", "PyTorch"},
    {".t7", "Torch"},
    {".gguf", "GGUF"},
    {".ggml", "GGML"},
    {".mlmodel", "Core ML"},
    {".mlpackage", "Core ML"},
    {".mlmodelc", "Core ML"},
    {".caffemodel", "Caffe"},
    {".engine", "TensorRT"},
    {".trt", "TensorRT"},
    {".plan", "TensorRT"},
    {".uff", "TensorRT"},
    {".pdmodel", "PaddlePaddle"},
    {".pdparams", "PaddlePaddle"},
    {".pdiparams", "PaddlePaddle"},
    {".params", "MXNet"},
    {".weights", "Darknet"},
    {".nemo", "NeMo"},
    {".task", "MediaPipe"},
    {".litertlm", "LiteRT-LM"},
    {"flax_model.msgpack", "Flax"},
    {".sentis", "Unity"},
    {".nn", "Unity"},
    {".mnn", "MNN"},
    {".rknn", "RKNN"},
    {".dlc", "SNPE"},
    {".pmml", "PMML"},
    {".cbm", "CatBoost"},
    {".ubj", "XGBoost"},
    {".joblib", "pickled"},
    {"model.pkl", "pickled"},
    {"model.pickle", "pickled"},
    {".skops", "pickled"},
});

constexpr auto kUnreadArchives = std::to_array<std::string_view>(
    {".tar.bz2", ".tbz2", ".tar.xz", ".txz", ".tar.zst", ".tzst", ".tar.lz4", ".7z", ".rar"});

std::string_view UnreadFormatOf(const Tree& tree, const std::string& path) {
  const std::string name = ToLower(NameOf(path));
  const auto* known =
      std::ranges::find_if(kUnreadFormats, [&](const UnreadFormat& row) { return name.ends_with(row.ending); });
  if (known != kUnreadFormats.end()) {
    // Core ML's are folders, and no other folder is a model by its name.
    return known->format == "Core ML" || !tree.IsFolder(path) ? known->format : "";
  }
  if (name.ends_with(".bin") && (name.starts_with("pytorch_model") || name == "adapter_model.bin")) return "PyTorch";
  if (name.ends_with(".bin") && tree.IsFile(path.substr(0, path.size() - 3) + "xml")) return "OpenVINO";
  if (!name.ends_with(".ckpt")) return "";
  // Lightning's checkpoints are a zip or a pickle.
  const std::string head = tree.HeadOf(path, 2);
  return head == "PK" || head.starts_with('\x80') ? "PyTorch" : "";
}

}  // namespace

std::string WhyUnread(const Tree& tree, const std::string& path) {
  const std::string_view format = UnreadFormatOf(tree, path);
  if (!format.empty()) return fmt::format("{} models are not read", format);
  const std::string name = ToLower(NameOf(path));
  const auto* ending = std::ranges::find_if(kUnreadArchives, [&](std::string_view end) { return name.ends_with(end); });
  return ending == kUnreadArchives.end() || tree.IsFolder(path) ? "" : fmt::format("{} archives are not read", *ending);
}

}  // namespace modellint
