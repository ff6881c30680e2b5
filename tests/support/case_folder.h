#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/result.h"
#include "tests/support/case_file.h"
#include "tests/support/sandbox.h"

namespace modellint {

// Builds the files of one case from its file sections.
class CaseFolder {
 public:
  Status Apply(const CaseSection& section);

  // Encodes and writes the texts that changed since the last call.
  Status Flush();

  const Sandbox& sandbox() const { return sandbox_; }

 private:
  struct Draft {
    std::string text{};
    std::string encoding = "text";
    bool written = false;
  };

  // The arguments of each are the marker's words after the first, and the section's text.
  using Words = std::vector<std::string>;
  Status Include(const Words& words, const std::string& text);
  Status Example(const Words& words, const std::string& text);
  Status Decode(const Words& words, const std::string& text);
  Status Edit(const Words& words, const std::string& text);
  Status Extend(const Words& words, const std::string& text);
  Status Encode(const Words& words, const std::string& text);
  Status Truncate(const Words& words, const std::string& text);
  Status Flip(const Words& words, const std::string& text);
  Status Overwrite(const Words& words, const std::string& text);
  Status Append(const Words& words, const std::string& text);
  Status Remove(const Words& words, const std::string& text);
  Status Move(const Words& words, const std::string& text);
  Status Copy(const Words& words, const std::string& text);
  Status Pack(const Words& words, const std::string& text);
  Status Crlf(const Words& words, const std::string& text);
  Status Shell(const Words& words, const std::string& text);
  Status Env(const Words& words, const std::string& text);

  std::string Placed(const std::string& path) const;
  // To be changed. A file that no section gave is read from disk.
  Result<Draft*> DraftOf(const std::string& path);
  Status ChangeBytes(const std::string& path, const std::function<Status(std::string&)>& change);
  Status CopyTree(const std::string& absolute_from, const std::string& to);

  Sandbox sandbox_;
  std::map<std::string, Draft> drafts_;
  std::string base_ = ".";  // The folder that a fixture is being included under.
};

}  // namespace modellint
