#include "formats/json/json_file.h"

#include <utility>

#include <nlohmann/json.hpp>

#include "base/unicode.h"
#include "model/file_evidence.h"

namespace modellint {
namespace {

// What follows the file's name, if it was saved in an encoding that the loader does not read.
std::optional<std::string_view> EncodingProblemOf(std::string_view text, JsonDialect dialect) {
  if (IsZeroed(text)) return kHasZeros;
  std::string start(text.substr(0, 8));
  const TextEncoding encoding = NormalizeText(start);
  if (encoding.utf16) return "is UTF-16, and its loader reads only UTF-8";
  if (HasZerosBetweenLetters(text)) return kHasWideLetters;
  // The parser would take it for the end.
  if (text.find('\0') != std::string_view::npos) return "is not JSON: it holds zero bytes";
  // A browser drops the mark as it decodes the response.
  if (encoding.byte_order_mark && dialect == JsonDialect::kPython)
    return "begins with a byte order mark, which Python's json refuses";
  return std::nullopt;
}

}  // namespace

Result<Json, FileFault> ReadJsonFile(const Tree& tree, const std::string& path, JsonDialect dialect) {
  const Result<File> file = tree.Open(path);
  if (!file) return Unreadable(path, file.error());
  if (file->size() == 0) return *ExplainDamage(*file);
  if (auto foreign = ExplainForeignContent(*file)) return std::move(*foreign);
  Result<std::string> text = file->ReadAll(kMaxJsonBytes);
  if (!text) return Unreadable(path, text.error());
  if (const auto problem = EncodingProblemOf(*text, dialect))
    return MakeFileFault(FileFault::Kind::kUnparseable, path, *problem);
  Result<Json> json = ParseJson(std::move(*text), dialect);
  if (!json) return MakeFileFault(FileFault::Kind::kUnparseable, path, json.error().message);
  return Result<Json, FileFault>(std::move(*json));
}

}  // namespace modellint
