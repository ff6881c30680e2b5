#pragma once

#include <string>
#include <string_view>

// Paths are strings with `/`. Those of models are in the form that reports show: see DisplayPath.
namespace modellint {

// An absolute `name` wins; the folder "." is left out.
std::string JoinPath(std::string_view folder, std::string_view name);
// "." for a bare name.
std::string FolderOf(std::string_view path);
std::string_view NameOf(std::string_view path);
// In lower case and with its dot; empty if there is none.
std::string ExtensionOf(std::string_view path);

// Without `.`, `..` or a trailing slash. The path need not exist.
std::string AbsolutePath(std::string_view path);
// The same, relative to the working directory: one spelling for each path.
std::string DisplayPath(std::string_view path);

// Whether the absolute `path` is `folder` or lies below it.
bool IsWithin(std::string_view path, std::string_view folder);

}  // namespace modellint
