#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/tree.h"
#include "model/file_fault.h"

// Signs of what a file that does not load was meant to be, and of what happened to it. `head` is its first bytes.
namespace modellint {

// By a word such as `frozen` or `model` before the ending.
bool IsNamedLikeModel(std::string_view path);

// Whether it begins with a long run of zero bytes, or has nothing else.
bool IsZeroed(std::string_view head);
// To follow "it", for a file that IsZeroed.
inline constexpr std::string_view kHasZeros = "has zero bytes in the place of its content";
inline constexpr std::string_view kZeroedHelp = "a crash or a broken copy left it so; restore it from the original";

// For a text. Such a one is not decoded: this only names the cause.
bool HasZerosBetweenLetters(std::string_view text);
inline constexpr std::string_view kHasWideLetters =
    "has zero bytes between its letters, as UTF-16 without a byte order mark does";

// Whether it is in a known format that no model is mistaken for, such as a pickle, or messages that each follow their
// length. `size` is that of the whole file.
bool IsOtherProgramsData(std::string_view head, uint64_t size);

// Rewords the fault of a binary file if the cause is that the file was decoded as text and written back.
void BlameTextDecoding(const File& file, Fault& fault);

// For a path that seems missing: the fault of the folder that hides it by its permissions, if there is one.
std::optional<FileFault> ExplainClosedFolder(const Tree& tree, const std::string& path);

}  // namespace modellint
