#include "formats/hdf5/walk.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/child_process.h"
#include "base/path.h"
#include "formats/hdf5/describe.h"
#include "formats/hdf5/libhdf5.h"

namespace modellint {
namespace {

struct Hdf5Link {
  std::string name;
  H5L_info_t info;
};

herr_t CollectLink(hid_t /*group*/, const char* name, const H5L_info_t* info, void* data) {
  auto& links = *static_cast<std::vector<Hdf5Link>*>(data);
  links.push_back({name, *info});
  return links.size() > kMaxHdf5Objects ? 1 : 0;
}

bool DescribeLink(hid_t group, const Hdf5Link& link, Hdf5Node& node) {
  using Kind = Hdf5Node::Kind;
  node.kind = Kind::kOther;
  if (link.info.type != H5L_TYPE_SOFT && link.info.type != H5L_TYPE_EXTERNAL) return true;
  std::string value(link.info.u.val_size, '\0');
  if (H5Lget_val(group, link.name.c_str(), value.data(), value.size(), H5P_DEFAULT) < 0) return false;
  const char* file = "";
  const char* target = value.c_str();
  const bool is_external = link.info.type == H5L_TYPE_EXTERNAL;
  if (is_external && H5Lunpack_elink_val(value.data(), value.size(), nullptr, &file, &target) < 0) return false;
  node.kind = is_external ? Kind::kExternalLink : Kind::kSoftLink;
  node.link_target = target;
  node.other_file = file;
  return true;
}

// Goes breadth first, so that a group with several names goes by the shortest.
class Hdf5Walk {
 public:
  Hdf5Walk(hid_t file, uint64_t file_bytes) : file_(file), file_bytes_(file_bytes) {}

  Hdf5Report Run(Hdf5File::RootTest is_wanted) {
    H5O_info_t root{};
    if (H5Oget_info2(file_, &root, H5O_INFO_BASIC) < 0) return {.failure = LastHdf5Failure("/")};
    Add({.path = "/"}, 0, root.addr);
    for (size_t i = 0; i < report_.nodes.size() && report_.is_wanted; ++i) {
      ReportChildProgress();
      const bool visited = Visit(i);
      if (is_over_limit()) return {.failure = {Hdf5Failure::Kind::kOverLimit}};
      if (!visited) return {.failure = LastHdf5Failure(report_.nodes[i].path)};
      if (i == 0 && is_wanted != nullptr) report_.is_wanted = is_wanted(RootWithChildren());
    }
    return std::move(report_);
  }

 private:
  bool is_over_limit() const { return report_.nodes.size() > kMaxHdf5Objects || text_bytes_ > kMaxHdf5TextBytes; }

  void Add(Hdf5Node node, size_t parent, haddr_t address) {
    text_bytes_ += node.name.size() + node.path.size() + node.link_target.size() + node.other_file.size();
    report_.nodes.push_back(std::move(node));
    report_.parents.push_back(parent);
    addresses_.push_back(address);
  }

  Hdf5Node RootWithChildren() const {
    Hdf5Node root = report_.nodes.front();
    for (size_t i = 1; i < report_.nodes.size(); ++i) root.children.push_back(&report_.nodes[i]);
    return root;
  }

  bool Visit(size_t index) {
    if (addresses_[index] == HADDR_UNDEF) return true;
    Hdf5Node& node = report_.nodes[index];
    if (const auto seen = groups_.find(addresses_[index]); seen != groups_.end()) {
      node.kind = Hdf5Node::Kind::kSoftLink;
      node.link_target = report_.nodes[seen->second].path;
      text_bytes_ += node.link_target.size();
      return true;
    }
    const Hdf5Id object(H5Oopen_by_addr(file_, addresses_[index]));
    if (!object.ok() || !ReadAttributes(*object, node.attributes)) return false;
    for (const Hdf5Attribute& attribute : node.attributes) {
      text_bytes_ += sizeof(attribute) + attribute.name.size();
      for (const std::string& text : attribute.strings) text_bytes_ += sizeof(std::string) + text.size();
    }
    const H5I_type_t type = H5Iget_type(*object);
    if (type == H5I_DATASET) return DescribeDataset(*object, file_bytes_, node);
    if (type != H5I_GROUP) return index != 0;
    node.kind = Hdf5Node::Kind::kGroup;
    groups_.emplace(addresses_[index], index);
    return AddChildren(*object, index);
  }

  bool AddChildren(hid_t group, size_t index) {
    std::vector<Hdf5Link> links;
    if (H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, CollectLink, &links) < 0) return false;
    // A name that is out of order, or twice there, is damage that hides it from a look-up.
    const bool is_sorted = std::ranges::is_sorted(links, {}, &Hdf5Link::name);
    const auto is_hidden = [&](const Hdf5Link& link) {
      if (link.name.empty() || link.name.find('/') != std::string::npos) return true;
      ReportChildProgress();
      return !is_sorted && H5Lexists(group, link.name.c_str(), H5P_DEFAULT) <= 0;
    };
    if (std::ranges::any_of(links, is_hidden)) return false;
    std::ranges::sort(links, {}, &Hdf5Link::name);
    if (std::ranges::adjacent_find(links, {}, &Hdf5Link::name) != links.end()) return false;
    for (const Hdf5Link& link : links) {
      Hdf5Node child{.name = link.name, .path = JoinPath(report_.nodes[index].path, link.name)};
      const bool is_hard = link.info.type == H5L_TYPE_HARD;
      if (is_over_limit() || !DescribeLink(group, link, child)) return false;
      if (is_hard && link.info.u.address == HADDR_UNDEF) return false;
      Add(std::move(child), index, is_hard ? link.info.u.address : HADDR_UNDEF);
    }
    return true;
  }

  hid_t file_;
  uint64_t file_bytes_;
  Hdf5Report report_;
  std::vector<haddr_t> addresses_;
  std::map<haddr_t, size_t> groups_;
  uint64_t text_bytes_ = 0;
};

}  // namespace

Hdf5Report WalkHdf5(const File& file, uint64_t readable_bytes, Hdf5File::RootTest is_wanted) {
  // Never closed: the process is about to end.
  const hid_t opened = OpenWithLibhdf5(file, readable_bytes);
  if (opened < 0) return {.failure = LastHdf5Failure("")};
  return Hdf5Walk(opened, file.size()).Run(is_wanted);
}

}  // namespace modellint
