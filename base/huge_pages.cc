#include "base/huge_pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <new>
#include <span>

#include "base/platform.h"

namespace modellint {
namespace {

size_t BytesToHugePageStart(const void* address) {
  return (kHugePageBytes - reinterpret_cast<uintptr_t>(address) % kHugePageBytes) % kHugePageBytes;
}

}  // namespace

void* AllocateHugePages(size_t bytes) {
  void* mapped = mmap(nullptr, bytes + kHugePageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr): the system's macro.
  const size_t lead = BytesToHugePageStart(mapped);
  char* block = static_cast<char*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  const auto page = static_cast<size_t>(getpagesize());
  const size_t kept = (bytes + page - 1) / page * page;
  munmap(block + kept, kHugePageBytes - lead);
  AskForHugePages({block, bytes});
  return block;
}

void FreeHugePages(void* block, size_t bytes) { munmap(block, bytes); }

// glibc has this only as an environment variable. So the heap is grown in one step, and the new part is marked.
void ExpectHeapFor(uint64_t file_bytes, uint64_t growth) {
  if (file_bytes * growth < 2 * kHugePageBytes) return;
  const std::span<char> grown = GrowHeap(file_bytes * growth);
  const std::span<char> pages = grown.subspan(std::min(grown.size(), BytesToHugePageStart(grown.data())));
  if (!pages.empty()) AskForHugePages(pages);
}

}  // namespace modellint
