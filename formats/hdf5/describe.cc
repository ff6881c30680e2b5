#include "formats/hdf5/describe.h"

#include <array>
#include <bit>
#include <string>
#include <utility>

namespace modellint {
namespace {

bool ReadVariableStrings(hid_t attribute, hid_t type, Hdf5Attribute& out) {
  std::vector<char*> texts(out.count);
  if (H5Aread(attribute, type, static_cast<void*>(texts.data())) < 0) return false;
  for (char* text : texts) {
    out.strings.emplace_back(text == nullptr ? "" : text);
    H5free_memory(text);
  }
  return true;
}

bool ReadFixedStrings(hid_t attribute, hid_t type, Hdf5Attribute& out) {
  const size_t width = H5Tget_size(type);
  if (width == 0 || out.count > kMaxHdf5TextBytes / width) return false;
  std::string bytes(out.count * width, '\0');
  if (H5Aread(attribute, type, bytes.data()) < 0) return false;
  const bool has_spaces = H5Tget_strpad(type) == H5T_STR_SPACEPAD;
  for (size_t at = 0; at < bytes.size(); at += width) {
    const std::string_view text = std::string_view(bytes).substr(at, width);
    out.strings.emplace_back(text.substr(0, has_spaces ? text.find_last_not_of(' ') + 1 : text.find('\0')));
  }
  return true;
}

herr_t CollectAttribute(hid_t object, const char* name, const H5A_info_t* /*info*/, void* data) {
  const Hdf5Id attribute(H5Aopen(object, name, H5P_DEFAULT));
  const Hdf5Id type(H5Aget_type(*attribute));
  const Hdf5Id space(H5Aget_space(*attribute));
  const hssize_t count = H5Sget_simple_extent_npoints(*space);
  if (!type.ok() || count < 0) return -1;
  Hdf5Attribute& out = static_cast<std::vector<Hdf5Attribute>*>(data)->emplace_back();
  out.name = name;
  out.is_text = H5Tget_class(*type) == H5T_STRING;
  out.is_scalar = H5Sget_simple_extent_type(*space) == H5S_SCALAR;
  out.count = static_cast<uint64_t>(count);
  if (!out.is_text || count == 0) return 0;
  if (out.count > kMaxHdf5TextBytes / sizeof(std::string)) return -1;
  const auto read = H5Tis_variable_str(*type) > 0 ? ReadVariableStrings : ReadFixedStrings;
  return read(*attribute, *type, out) ? 0 : -1;
}

DataType IntegerTypeOf(hid_t type) {
  using namespace tensorflow;  // NOLINT(google-build-using-namespace)
  constexpr std::array kSigned{DT_INT8, DT_INT16, DT_INT32, DT_INT64};
  constexpr std::array kUnsigned{DT_UINT8, DT_UINT16, DT_UINT32, DT_UINT64};
  const size_t size = H5Tget_size(type);
  if (!std::has_single_bit(size) || size > sizeof(int64_t)) return DT_INVALID;
  return (H5Tget_sign(type) == H5T_SGN_NONE ? kUnsigned : kSigned).at(static_cast<size_t>(std::countr_zero(size)));
}

DataType FloatTypeOf(hid_t type) {
  constexpr size_t kBfloat16Bias = 127;
  const size_t size = H5Tget_size(type);
  if (size == 2) return H5Tget_ebias(type) == kBfloat16Bias ? tensorflow::DT_BFLOAT16 : tensorflow::DT_HALF;
  return size <= sizeof(float) ? tensorflow::DT_FLOAT : tensorflow::DT_DOUBLE;
}

// h5py writes a complex number as a pair named `r` and `i`.
DataType ComplexTypeOf(hid_t type) {
  if (H5Tget_nmembers(type) != 2 || H5Tget_member_index(type, "r") != 0 || H5Tget_member_index(type, "i") != 1 ||
      H5Tget_member_class(type, 0) != H5T_FLOAT || H5Tget_member_class(type, 1) != H5T_FLOAT) {
    return tensorflow::DT_INVALID;
  }
  return H5Tget_size(type) <= 2 * sizeof(float) ? tensorflow::DT_COMPLEX64 : tensorflow::DT_COMPLEX128;
}

DataType DataTypeOfHdf5(hid_t type) {
  switch (H5Tget_class(type)) {
    case H5T_INTEGER:
      return IntegerTypeOf(type);
    case H5T_FLOAT:
      return FloatTypeOf(type);
    case H5T_COMPOUND:
      return ComplexTypeOf(type);
    case H5T_STRING:
      return tensorflow::DT_STRING;
    case H5T_ENUM:  // h5py's bool is the enum of FALSE and TRUE.
      if (H5Tget_size(type) == 1 && H5Tget_nmembers(type) == 2 && H5Tget_member_index(type, "TRUE") >= 0) {
        return tensorflow::DT_BOOL;
      }
      return IntegerTypeOf(type);
    default:
      return tensorflow::DT_INVALID;
  }
}

hid_t ShortFloatType(size_t exponent_bits) {
  constexpr size_t kSignBit = 15;
  const size_t mantissa_bits = kSignBit - exponent_bits;
  const hid_t type = H5Tcopy(H5T_IEEE_F32LE);
  H5Tset_fields(type, kSignBit, mantissa_bits, exponent_bits, 0, mantissa_bits);
  H5Tset_size(type, 2);
  H5Tset_ebias(type, (size_t{1} << (exponent_bits - 1)) - 1);
  return type;
}

hid_t PairType(hid_t part) {
  const hid_t type = H5Tcreate(H5T_COMPOUND, 2 * H5Tget_size(part));
  H5Tinsert(type, "r", 0, part);
  H5Tinsert(type, "i", H5Tget_size(part), part);
  return type;
}

void DescribeElement(hid_t type, Hdf5Node& node) {
  node.dtype = DataTypeOfHdf5(type);
  node.element_bytes = H5Tget_size(type);
  if (node.dtype == tensorflow::DT_STRING) {
    node.element = Hdf5Node::Element::kString;
  } else if (node.dtype != tensorflow::DT_INVALID) {
    node.element = Hdf5Node::Element::kNumber;
    node.element_bytes = static_cast<uint64_t>(ByteWidth(node.dtype));
  } else if (H5Tget_class(type) == H5T_OPAQUE) {
    node.element = Hdf5Node::Element::kOpaque;
  }
}

bool DescribeShape(hid_t dataset, Hdf5Node& node) {
  const Hdf5Id space(H5Dget_space(dataset));
  std::array<hsize_t, H5S_MAX_RANK> dims{};
  std::array<hsize_t, H5S_MAX_RANK> most{};
  const int rank = H5Sget_simple_extent_dims(*space, dims.data(), most.data());
  if (rank < 0) return false;
  if (H5Sget_simple_extent_type(*space) == H5S_NULL) return true;
  node.shape = Shape(std::vector<int64_t>(dims.begin(), dims.begin() + rank));
  return node.shape.Elements() && std::ranges::equal(dims, most, std::less_equal());
}

void DescribeStorageElsewhere(hid_t dataset, Hdf5Node& node) {
  const Hdf5Id creation(H5Dget_create_plist(dataset));
  std::array<char, 1024> name{};
  if (H5Pget_layout(*creation) == H5D_VIRTUAL) {
    node.storage = Hdf5Node::Storage::kVirtual;
    H5Pget_virtual_filename(*creation, 0, name.data(), name.size() - 1);
  } else if (H5Pget_external_count(*creation) > 0) {
    node.storage = Hdf5Node::Storage::kExternal;
    H5Pget_external(*creation, 0, name.size() - 1, name.data(), nullptr, nullptr);
  }
  node.other_file = name.data();
}

}  // namespace

bool ReadAttributes(hid_t object, std::vector<Hdf5Attribute>& attributes) {
  return H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, CollectAttribute, &attributes) >= 0;
}

hid_t PlainTypeOf(hid_t stored) {
  switch (DataTypeOfHdf5(stored)) {
    case tensorflow::DT_FLOAT:
      return H5Tcopy(H5T_IEEE_F32LE);
    case tensorflow::DT_DOUBLE:
      return H5Tcopy(H5T_IEEE_F64LE);
    case tensorflow::DT_HALF:
      return ShortFloatType(5);
    case tensorflow::DT_BFLOAT16:
      return ShortFloatType(8);
    case tensorflow::DT_COMPLEX64:
      return PairType(H5T_IEEE_F32LE);
    case tensorflow::DT_COMPLEX128:
      return PairType(H5T_IEEE_F64LE);
    case tensorflow::DT_STRING:
      return -1;
    case tensorflow::DT_INVALID:
      return H5Tget_class(stored) == H5T_OPAQUE ? H5Tcopy(stored) : -1;
    default:
      return H5Tget_size(stored) == 1 || H5Tget_order(stored) == H5T_ORDER_LE ? H5Tcopy(stored) : -1;
  }
}

bool DescribeDataset(hid_t dataset, uint64_t file_bytes, Hdf5Node& node) {
  node.kind = Hdf5Node::Kind::kDataset;
  const Hdf5Id type(H5Dget_type(dataset));
  if (!type.ok()) return false;
  DescribeElement(*type, node);
  DescribeStorageElsewhere(dataset, node);
  // Asked for its shape, a virtual dataset may look for its other files, which the driver refuses.
  if (!DescribeShape(dataset, node)) return node.storage == Hdf5Node::Storage::kVirtual;
  const auto count = static_cast<uint64_t>(node.shape.Elements().value_or(0));
  if (node.storage != Hdf5Node::Storage::kPlain || count == 0) return true;

  const Hdf5Id plain(PlainTypeOf(*type));
  const haddr_t offset = H5Dget_offset(dataset);
  // After a user block, what was never written has the offset of the block's last byte.
  if (offset == HADDR_UNDEF || H5Dget_storage_size(dataset) == 0 || !plain.ok() || H5Tequal(*plain, *type) <= 0) {
    node.storage = Hdf5Node::Storage::kPacked;
    return true;
  }
  node.content = {.size = count * node.element_bytes, .offset = offset};
  return node.element_bytes > 0 && offset <= file_bytes && count <= (file_bytes - offset) / node.element_bytes;
}

}  // namespace modellint
