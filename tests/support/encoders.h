#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/result.h"

// An encoder turns the text of a case file's `--- PATH as NAME` into files. encoders.cc has the table of names.
namespace modellint {

// The bytes of each file, by path.
using EncodedFiles = std::map<std::string, std::string>;
using Encoder = Result<EncodedFiles> (*)(const std::string& path, const std::string& text);

// `encoding` is a name in the table, or the full name of a message type.
Result<EncodedFiles> EncodeAs(std::string_view encoding, const std::string& path, const std::string& text);

// A message of the named type, from text format to binary and back.
Result<std::string> TextToBinaryMessage(const std::string& type, const std::string& text);
Result<std::string> BinaryToTextMessage(const std::string& type, const std::string& bytes);

// Resolves C escapes and drops line breaks.
Result<std::string> UnescapeBytes(std::string_view text);

// `path` is the checkpoint's prefix.
Result<EncodedFiles> EncodeBundle(const std::string& path, const std::string& text);
Result<EncodedFiles> EncodeV1Table(const std::string& path, const std::string& text);
Result<EncodedFiles> EncodeWithVariables(const std::string& path, const std::string& text);
Result<EncodedFiles> EncodeTflite(const std::string& path, const std::string& text);
Result<EncodedFiles> EncodeSafetensors(const std::string& path, const std::string& text);
Result<EncodedFiles> EncodeFloats(const std::string& path, const std::string& text);
Result<EncodedFiles> EncodeHdf5(const std::string& path, const std::string& text);

// "zip", "deflated-zip", "tar" and "tar.gz".
bool IsArchiveEncoding(std::string_view name);
Result<EncodedFiles> EncodeArchive(std::string_view kind, const std::string& path, const std::string& text);
// The bytes of such an archive of these members.
std::string PackFiles(std::string_view kind, const EncodedFiles& files);
std::string Gzipped(std::string bytes);

}  // namespace modellint
