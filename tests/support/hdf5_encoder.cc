// tests/support/README.md describes the text.
#define H5_USE_110_API
#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include <hdf5.h>
#include <re2/re2.h>

#include "base/child_process.h"
#include "base/text.h"
#include "tests/support/encoders.h"

namespace modellint {
namespace {

using Hdf5Options = std::map<std::string, std::string>;

std::vector<std::string> Hdf5Words(std::string_view text) {
  std::vector<std::string> words;
  for (const std::string_view word : Split(text, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

std::vector<hsize_t> Hdf5Numbers(std::string_view text) {
  std::vector<hsize_t> numbers;
  for (const std::string_view part : Split(text, ',')) {
    if (const auto number = ParseNumber<hsize_t>(Trim(part))) numbers.push_back(*number);
  }
  return numbers;
}

hid_t Hdf5StringType(size_t size) {
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, size);
  H5Tset_strpad(type, size == H5T_VARIABLE ? H5T_STR_NULLTERM : H5T_STR_NULLPAD);
  return type;
}

hid_t Hdf5TypeNamed(const std::string& name) {
  const std::map<std::string, hid_t> plain = {
      {"float32", H5T_IEEE_F32LE}, {"float64", H5T_IEEE_F64LE}, {"int8", H5T_STD_I8LE},  {"int16", H5T_STD_I16LE},
      {"int32", H5T_STD_I32LE},    {"int64", H5T_STD_I64LE},    {"uint8", H5T_STD_U8LE}, {"uint16", H5T_STD_U16LE},
      {"uint32", H5T_STD_U32LE},   {"uint64", H5T_STD_U64LE},
  };
  if (plain.contains(name)) return H5Tcopy(plain.at(name));
  if (name == "string") return Hdf5StringType(8);
  if (name == "opaque16") return H5Tcreate(H5T_OPAQUE, 2);
  hid_t type = -1;
  if (name == "float16") {
    type = H5Tcopy(H5T_IEEE_F32LE);
    H5Tset_fields(type, 15, 10, 5, 0, 10);
    H5Tset_size(type, 2);
    H5Tset_ebias(type, 15);
  } else if (name == "complex64") {
    type = H5Tcreate(H5T_COMPOUND, 8);
    H5Tinsert(type, "r", 0, H5T_IEEE_F32LE);
    H5Tinsert(type, "i", 4, H5T_IEEE_F32LE);
  } else if (name == "bool") {
    type = H5Tenum_create(H5T_STD_I8LE);
    H5Tenum_insert(type, "FALSE", "\0");
    H5Tenum_insert(type, "TRUE", "\1");
  }
  return type;
}

// The last value repeats.
std::string Hdf5Values(const std::string& dtype, hid_t type, size_t count, std::vector<std::string> words) {
  if (words.empty()) words = {"1"};
  const size_t total = count * H5Tget_size(type);
  const size_t width = dtype == "complex64" ? sizeof(float) : H5Tget_size(type);
  std::string bytes;
  for (size_t i = 0; bytes.size() < total; ++i) {
    const std::string& word = words[std::min(i, words.size() - 1)];
    const double wide = std::strtod(word.c_str(), nullptr);
    const auto narrow = static_cast<float>(wide);
    const int64_t bits = std::strtoll(word.c_str(), nullptr, 0);
    std::string one(reinterpret_cast<const char*>(&bits), sizeof(bits));
    if (dtype == "float32" || dtype == "complex64") one.assign(reinterpret_cast<const char*>(&narrow), sizeof(narrow));
    if (dtype == "float64") one.assign(reinterpret_cast<const char*>(&wide), sizeof(wide));
    if (dtype == "string") one = word;
    one.resize(width);
    bytes += one;
  }
  return bytes;
}

hid_t Hdf5Creation(const Hdf5Options& options, hid_t space) {
  constexpr H5Z_filter_t kLzf = 32000;
  const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_obj_track_times(creation, false);
  for (const auto& [name, value] : options) {
    const std::vector<hsize_t> numbers = Hdf5Numbers(value);
    if (name == "chunks") H5Pset_chunk(creation, static_cast<int>(numbers.size()), numbers.data());
    if (name == "gzip") H5Pset_deflate(creation, 4);
    if (name == "lzf") H5Pset_filter(creation, kLzf, H5Z_FLAG_OPTIONAL, 0, nullptr);
    if (name == "compact") H5Pset_layout(creation, H5D_COMPACT);
    if (name == "external") H5Pset_external(creation, value.c_str(), 0, H5F_UNLIMITED);
    if (name == "virtual") H5Pset_virtual(creation, space, value.c_str(), "/data", space);
  }
  return creation;
}

// Runs in a child process, so it closes nothing, and the tests' own process never holds libhdf5's state.
class Hdf5Writer {
 public:
  Result<std::string> Write(const std::string& text) {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, size_t{1} << 16U, false);
    file_ = H5Fcreate("encoded", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    object_ = H5Gopen2(file_, "/", H5P_DEFAULT);
    links_ = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(links_, 1);
    std::string joined = text;
    RE2::GlobalReplace(&joined, "\n +([^ @\n])", " \\1");
    for (const std::string_view line : Split(joined, '\n')) {
      ReportChildProgress();
      if (!Trim(line).empty() && !WriteLine(std::string(Trim(line)))) return Fail("cannot write '{}'", line);
    }
    H5Fflush(file_, H5F_SCOPE_GLOBAL);
    std::string image(static_cast<size_t>(H5Fget_file_image(file_, nullptr, 0)), '\0');
    H5Fget_file_image(file_, image.data(), image.size());
    return image;
  }

 private:
  bool WriteLine(const std::string& line) {
    std::string a;
    std::string b;
    std::string c;
    std::string options;
    std::string values;
    if (RE2::FullMatch(line, R"(@(\S+?)(\[\])?( fixed)? =(?: (.*))?)", &a, &b, &c, &values)) {
      return WriteAttribute(a, b.empty() ? std::vector{values} : Hdf5Words(values), !b.empty(), !c.empty());
    }
    if (RE2::FullMatch(line, R"((\S+) -> (\S+):(\S+))", &a, &b, &c)) {
      return H5Lcreate_external(b.c_str(), c.c_str(), file_, a.c_str(), links_, H5P_DEFAULT) >= 0;
    }
    if (RE2::FullMatch(line, R"((\S+) -> (\S+))", &a, &b)) {
      return H5Lcreate_soft(b.c_str(), file_, a.c_str(), links_, H5P_DEFAULT) >= 0;
    }
    if (RE2::FullMatch(line, R"((\S+) == (\S+))", &a, &b)) {
      return H5Lcreate_hard(file_, b.c_str(), file_, a.c_str(), links_, H5P_DEFAULT) >= 0;
    }
    if (RE2::FullMatch(line, R"((\S+) (\w+) \[([\d, ]*)\](.*?)(?: = (.*))?)", &a, &b, &c, &options, &values)) {
      return WriteDataset(a, b, Hdf5Numbers(c), options, values);
    }
    if (!RE2::FullMatch(line, R"(\S*/)")) return false;
    object_ = H5Gopen2(file_, line.c_str(), H5P_DEFAULT);
    if (object_ < 0) object_ = H5Gcreate2(file_, line.c_str(), links_, H5P_DEFAULT, H5P_DEFAULT);
    return object_ >= 0;
  }

  bool WriteAttribute(const std::string& name, const std::vector<std::string>& texts, bool is_list, bool fixed) const {
    const hsize_t count = texts.size();
    size_t width = 1;
    for (const std::string& text : texts) width = std::max(width, text.size());
    std::string padded;
    std::vector<const char*> pointers;
    for (const std::string& text : texts) {
      padded += text + std::string(width - text.size(), '\0');
      pointers.push_back(text.c_str());
    }
    // h5py writes an empty list as no floats.
    const hid_t type = texts.empty() ? H5T_IEEE_F64LE : Hdf5StringType(fixed ? width : H5T_VARIABLE);
    const hid_t space = is_list ? H5Screate_simple(1, &count, nullptr) : H5Screate(H5S_SCALAR);
    H5Adelete(object_, name.c_str());
    const hid_t attribute = H5Acreate2(object_, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT);
    const void* data = fixed ? static_cast<const void*>(padded.data()) : static_cast<const void*>(pointers.data());
    return (texts.empty() || H5Awrite(attribute, type, data) >= 0) && H5Aclose(attribute) >= 0;
  }

  bool WriteDataset(const std::string& path, const std::string& dtype, const std::vector<hsize_t>& dims,
                    const std::string& option_text, const std::string& values) {
    Hdf5Options options;
    for (const std::string& word : Hdf5Words(option_text)) {
      const size_t equals = word.find('=');
      options[word.substr(0, equals)] = equals == std::string::npos ? "" : word.substr(equals + 1);
    }
    const hid_t type = Hdf5TypeNamed(dtype);
    const hid_t stored = H5Tcopy(type);
    if (options.contains("big-endian")) H5Tset_order(stored, H5T_ORDER_BE);
    const hid_t space = H5Screate_simple(static_cast<int>(dims.size()), dims.data(), nullptr);
    object_ = H5Dcreate2(file_, path.c_str(), stored, space, links_, Hdf5Creation(options, space), H5P_DEFAULT);
    if (object_ < 0) return false;
    if (options.contains("external") || options.contains("virtual") || options.contains("unwritten")) return true;
    const auto count = static_cast<size_t>(H5Sget_simple_extent_npoints(space));
    const std::string bytes = Hdf5Values(dtype, type, count, Hdf5Words(values));
    return H5Dwrite(object_, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()) >= 0;
  }

  hid_t file_ = -1;
  hid_t links_ = -1;
  hid_t object_ = -1;  // What attributes go to.
};

}  // namespace

Result<EncodedFiles> EncodeHdf5(const std::string& path, const std::string& text) {
  const auto answer = RunInChild(uint64_t{1} << 30U, [&] {
    const Result<std::string> image = Hdf5Writer().Write(text);
    return image ? "+" + *image : "-" + image.error().message;
  });
  if (!answer) return Fail("libhdf5 crashed");
  if (answer->starts_with('-')) return Error{answer->substr(1)};
  return EncodedFiles{{path, answer->substr(1)}};
}

}  // namespace modellint
