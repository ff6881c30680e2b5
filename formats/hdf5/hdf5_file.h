#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "model/dtype.h"
#include "model/file_fault.h"
#include "model/shape.h"
#include "model/tensor_content.h"

namespace modellint {

struct Hdf5Attribute {
  std::string name{};
  bool is_text = false;
  bool is_scalar = false;
  uint64_t count = 0;                  // Of its elements. h5py writes an empty list as no numbers.
  std::vector<std::string> strings{};  // If it is text.
};

// A name in a group, and what it stands for. Nodes form a tree: a second hard link to a group is given as a soft link.
struct Hdf5Node {
  enum class Kind : uint8_t { kGroup, kDataset, kSoftLink, kExternalLink, kOther };
  enum class Element : uint8_t { kNumber, kString, kOpaque, kOther };
  enum class Storage : uint8_t {
    kPlain,     // In one piece and little-endian.
    kPacked,    // Chunked, compressed, compact, big-endian or never written.
    kExternal,  // In other files, which are never opened.
    kVirtual,   // Likewise.
  };

  Kind kind = Kind::kGroup;
  std::string name{};
  std::string path{};  // "/layers/dense/vars/0"; the root is "/".
  std::vector<Hdf5Attribute> attributes{};
  const Hdf5Node* parent = nullptr;
  std::vector<const Hdf5Node*> children{};  // Sorted by name.
  std::string link_target{};                // The path that a soft or external link names.
  std::string other_file{};                 // That of an external link, or the first of external or virtual storage.

  // Of a dataset.
  Element element = Element::kOther;
  DataType dtype = tensorflow::DT_INVALID;  // For numbers, bool and complex too, and strings.
  uint64_t element_bytes = 0;               // Keras stores bfloat16 as two opaque bytes.
  Shape shape{};                            // Without a rank for HDF5's null dataspace.
  Storage storage = Storage::kPlain;
  // Little-endian numbers or opaque bytes. For packed storage it is empty until Hdf5File::UnpackValues.
  TensorContent content{};
  // After UnpackValues, for values that may be sound but are not read: "it is compressed with the filter 'lzf'".
  std::string why_unread{};

  // Null if there is none. Links are not followed: see Hdf5File::Find.
  const Hdf5Node* Child(std::string_view child) const;
  const Hdf5Attribute* Attribute(std::string_view attribute) const;
  // The attribute's value if it is one string, or null.
  const std::string* Text(std::string_view attribute) const;
};

// Whether HDF5's signature is at the start, or after a user block.
bool IsHdf5(const File& file);

// All that an HDF5 file holds, as plain data. libhdf5 crashes on some damaged files, so it runs in a child process.
class Hdf5File {
 public:
  // Sees the root's attributes and the names of its children, in the child process: so no statics and no locks.
  using RootTest = bool (*)(const Hdf5Node& root);

  // Reads no further than the root if `is_wanted` says no, which keeps a large data set cheap. The fault is what
  // ExplainDamage says of a file that is no HDF5; else it is truncated, unparseable, too large or unreadable.
  static Result<std::unique_ptr<Hdf5File>, FileFault> Read(const File& file, RootTest is_wanted = nullptr);

  const File& file() const { return file_; }
  // If not, the root's children have only their names.
  bool is_wanted() const { return is_wanted_; }
  const Hdf5Node& root() const { return nodes_.front(); }
  // Each after its parent.
  const std::vector<Hdf5Node>& nodes() const { return nodes_; }
  // The node at a path from the root, or from a group, with soft links followed. Null if there is none. An external
  // link on the way is given itself.
  const Hdf5Node* Find(std::string_view path, const Hdf5Node* from = nullptr) const;

  // Gives `content` to the packed datasets that may hold a NaN (floating, complex and opaque ones), by way of a file
  // without a name. It costs nothing if there are none, as in all that Keras writes. Call it once.
  std::optional<FileFault> UnpackValues(bool with_integers = false);

 private:
  explicit Hdf5File(File file) : file_(std::move(file)) {}

  File file_;
  std::optional<File> unpacked_;
  std::vector<Hdf5Node> nodes_;
  bool is_wanted_ = true;
};

}  // namespace modellint
