#include "formats/keras/config/code.h"

#include <set>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/wildcard.h"

namespace modellint {
namespace {

// Without `builtins`, which Keras writes for any function of a script.
constexpr std::string_view kPythonLibrary =
    "abc aifc antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii bisect bz2 "
    "cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall concurrent "
    "configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime dbm decimal "
    "difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch "
    "fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html "
    "http idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale "
    "logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis "
    "nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools "
    "pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc "
    "pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select "
    "selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile "
    "sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau symtable sys sysconfig "
    "syslog tabnanny tarfile telnetlib tempfile termios textwrap this threading time timeit tkinter token tokenize "
    "tomllib trace traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu uuid venv "
    "warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib "
    "zoneinfo "
    "_ctypes _frozen_importlib* _functools _imp _io _operator _pickle _posixsubprocess _socket _thread";

// The parts of Keras that touch files, the network or the state of the process.
constexpr std::string_view kKerasTools = "config datasets export legacy models preprocessing saving utils";
constexpr std::string_view kHarmlessTools = "normalize to_categorical pad_sequences";

bool IsKerasTool(std::string_view module, std::string_view function) {
  for (const std::string_view start : {"tf_", "keras.", "src."}) {
    if (module.starts_with(start)) {
      module.remove_prefix(start.size());
    } else if (start == "keras.") {
      return false;
    }
  }
  if (function == "clear_session") return true;
  if (module == "legacy.backend" || module == "legacy.layers" || MatchesWildcards(kHarmlessTools, function))
    return false;
  return MatchesWildcards(kKerasTools, module.substr(0, module.find('.')));
}

std::string_view ObjectName(const KerasJson& object) {
  const std::string_view name = StringAt(object, "class_name");
  return name == "function" ? StringAt(object, "config") : name;
}

class CodeSearch {
 public:
  CodeSearch(const std::string& file, std::vector<RuleFault>& faults) : file_(file), faults_(faults) {}

  void Visit(const KerasJson& value, std::string_view owner) {
    if (!value.is_structured()) return;
    if (HasMember(value, "class_name")) {
      const std::string_view name = StringAt(MemberOf(value, "config"), "name");
      if (!name.empty()) owner = name;
      Examine(value, owner);
    }
    for (const KerasJson& part : value) Visit(part, owner);
  }

 private:
  void Examine(const KerasJson& object, std::string_view owner) {
    const std::string_view name = StringAt(object, "class_name");
    const KerasJson& config = MemberOf(object, "config");
    const bool is_old_lambda =
        name == "Lambda" && (MemberOf(config, "function").is_array() || StringAt(config, "function_type") == "lambda" ||
                             StringAt(config, "output_shape_type") == "lambda");
    if (name == "__lambda__" || is_old_lambda) {
      Add("security/embedded-code", owner, fmt::format("'{}' holds Python bytecode, which runs on loading", owner));
    } else if (name == "TorchModuleWrapper") {
      Add("security/embedded-code", owner, fmt::format("'{}' holds a pickle, which runs code on loading", owner));
    } else if (name == "TFSMLayer") {
      Add("security/file-access", owner,
          fmt::format("layer '{}' loads a SavedModel from {}", owner, Briefly(MemberOf(config, "filepath"))),
          "load the file only if you trust it and that SavedModel");
    } else if (MatchesWildcards("TextVectorization *Lookup", name) && MemberOf(config, "vocabulary").is_string()) {
      Add("security/file-access", owner,
          fmt::format("layer '{}' reads its vocabulary from the file {}", owner,
                      Briefly(MemberOf(config, "vocabulary"))),
          "give the layer its vocabulary as a list, or load the file only if you trust it");
    } else if (IsForeignObject(object)) {
      const std::string full_name = fmt::format("{}.{}", StringAt(object, "module"), ObjectName(object));
      Add("security/foreign-module", full_name,
          fmt::format("'{}' names '{}', which is no part of a model", owner, full_name));
    }
  }

  void Add(std::string_view rule, std::string_view subject, std::string message, std::string help = {}) {
    if (!reported_.emplace(rule, subject).second) return;
    faults_.push_back({rule, {InFile(file_), std::string(subject), std::move(message), std::move(help)}});
  }

  const std::string& file_;
  std::vector<RuleFault>& faults_;
  std::set<std::pair<std::string_view, std::string>> reported_;
};

}  // namespace

bool IsForeignObject(const KerasJson& object) {
  const std::string_view module = StringAt(object, "module");
  const std::string_view package = module.substr(0, module.find('.'));
  if (package.empty()) return false;
  if (package != "keras" && package != "tf_keras") return MatchesWildcards(kPythonLibrary, package);
  // A function may also pose as a class. Keras's classes begin with a capital.
  const std::string_view name = ObjectName(object);
  return !name.empty() && name.front() >= 'a' && name.front() <= 'z' && IsKerasTool(module, name);
}

void FindCodeInConfig(const KerasJson& config, const std::string& file, std::vector<RuleFault>& faults) {
  CodeSearch(file, faults).Visit(config, "the config");
}

}  // namespace modellint
