#include "base/memory_file.h"

#include <memory>
#include <utility>

namespace modellint {
namespace {

class BytesInMemory final : public ByteSource {
 public:
  explicit BytesInMemory(std::string bytes) : bytes_(std::move(bytes)) {}

  Status ReadAt(uint64_t offset, std::span<char> buffer) const override {
    bytes_.copy(buffer.data(), buffer.size(), offset);
    return {};
  }

 private:
  std::string bytes_;
};

}  // namespace

File FileInMemory(std::string bytes) {
  const FileRange all{0, bytes.size()};
  return {"", std::make_shared<BytesInMemory>(std::move(bytes)), all};
}

}  // namespace modellint
