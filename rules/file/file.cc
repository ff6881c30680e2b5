#include <utility>
#include <vector>

#include "engine/rule.h"
#include "model/model.h"

namespace modellint {
namespace {

struct AllFileFaults {
  explicit AllFileFaults(const Model& model) : all(model.FileFaults()) {
    if (auto fault = model.WhyNotScanned()) all.push_back(std::move(*fault));
  }
  std::vector<FileFault> all;
};

template <FileFault::Kind Kind>
void ReportFileFaults(const Model& model, Reporter& out) {
  for (const FileFault& found : model.Derived<AllFileFaults>().all) {
    if (found.kind == Kind) out.Add(found.fault);
  }
}

constexpr Rule kFileRules[] = {
    {
        .id = "file/unreadable",
        .summary = "A file of the model cannot be read.",
        .details =
            "Fires when permission is denied, the file becomes shorter during the run, or the name belongs to a "
            "pipe, a device or a symbolic link that leads nowhere; also on a folder that cannot be listed or entered. "
            "Nothing is known about what the file holds.",
        .help = "put a regular, readable file there, or leave it out with `exclude`",
        .check = ReportFileFaults<FileFault::Kind::kUnreadable>,
        .reports_unreadable = true,
    },
    {
        .id = "file/too-large",
        .summary = "A protobuf file has 2 GiB or more, or an archive is past a limit.",
        .details = "Protobuf's parser takes 2,147,483,647 bytes at most, so TensorFlow cannot read the file either. "
                   "Checkpoint shards have no such limit. It also fires on an archive or HDF5 file that is past one of "
                   "modellint's own limits on members, nesting and unpacked size, which the message names.",
        .help = "keep the weights in variables rather than in constants",
        .check = ReportFileFaults<FileFault::Kind::kTooLarge>,
        .reports_unreadable = true,
    },
    {
        .id = "file/empty",
        .summary = "A file of the model has no bytes.",
        .details = "Fires on an empty graph file or index, and on an empty shard that should hold a tensor. TensorFlow "
                   "imports an empty GraphDef without complaint, as a graph with no nodes; it refuses the others.",
        .help = "the copy or the export was cut off; do it again",
        .check = ReportFileFaults<FileFault::Kind::kEmpty>,
        .reports_unreadable = true,
    },
    {
        .id = "file/lfs-pointer",
        .summary = "A file of the model is a Git LFS pointer.",
        .details =
            "A clone made without Git LFS holds a three-line text in the place of each large file. TensorFlow "
            "gives a parse error, \"bad magic number\" or \"Read less bytes than requested\", and never mentions "
            "LFS. A pointer in the place of a vocabulary even loads, and then gives wrong answers.",
        .help = "run `git lfs pull`; in CI, check out with LFS turned on",
        .check = ReportFileFaults<FileFault::Kind::kLfsPointer>,
        .reports_unreadable = true,
    },
    {
        .id = "file/wrong-format",
        .summary = "A file of the model is a web page or an archive.",
        .details =
            "Fires on a file that has failed to parse or verify, and begins as HTML, XML, zip, gzip, tar or HDF5 "
            "does. A healthy shard can begin with any bytes, so nothing else is judged by its beginning. "
            "TensorFlow reports a parse or checksum error.",
        .help = "export the model in the format that the file's name stands for",
        .check = ReportFileFaults<FileFault::Kind::kWrongFormat>,
        .reports_unreadable = true,
    },
    {
        .id = "file/newline-translated",
        .summary = "A binary file of the model had its line ends translated.",
        .details = "Fires on a binary file that has failed to parse or verify, holds CR LF, and holds no LF without a "
                   "CR before it. Git with `core.autocrlf` and FTP in text mode do this. TensorFlow reports a parse "
                   "error, or a checksum error for a shard.",
        .help = "mark the model's files as `binary` in .gitattributes, and copy them again from the original",
        .check = ReportFileFaults<FileFault::Kind::kNewlineTranslated>,
        .reports_unreadable = true,
    },
    {
        .id = "file/truncated",
        .summary = "A binary file ends before its content does.",
        .details =
            "Fires when the last top-level field claims more bytes than the file has. TensorFlow reports a parse "
            "error. A GraphDef that was cut exactly between two nodes is still a valid message, and this rule "
            "cannot see that. It also fires on a safetensors, HDF5 or archive file that is shorter than it says.",
        .help = "the copy or the download was cut off; do it again",
        .check = ReportFileFaults<FileFault::Kind::kTruncated>,
        .reports_unreadable = true,
    },
    {
        .id = "file/unparseable",
        .summary = "A file of the model does not parse.",
        .details = "Fires on any other failure to parse, in binary or text: damaged bytes, a syntax error, a field "
                   "or enum name that the message lacks, a string that is not UTF-8, zero bytes in text, or more "
                   "than 100 levels of nesting. Unknown names are passed over in a graph from a release newer than "
                   "any that modellint knows. TensorFlow raises DecodeError or ParseError. It also fires on a "
                   "`model.json` that is no JSON.",
        .help = "repair the file, or export the model again",
        .check = ReportFileFaults<FileFault::Kind::kUnparseable>,
        .reports_unreadable = true,
    },
    {
        .id = "file/wrong-message",
        .summary = "`saved_model.pb` holds a GraphDef or a MetaGraphDef.",
        .details = "A frozen graph or a .meta file does not become a SavedModel by being renamed. A GraphDef even "
                   "parses as one, and TensorFlow's loader then blames the tags.",
        .help = "import the graph and export it with tf.saved_model.save or SavedModelBuilder",
        .check = ReportFileFaults<FileFault::Kind::kWrongMessage>,
        .reports_unreadable = true,
    },
    {
        .id = "file/misspelt-type",
        .severity = Severity::kWarning,
        .summary = "A `# proto-message:` line nearly names the type that the file holds.",
        .details = "No type has the name, but one is spelt much like it and fits the content. The file is checked as "
                   "that type. TensorFlow ignores the comment; editors and formatters go by it.",
        .help = "correct the name in the comment",
    },
};

}  // namespace

RuleTable FileRules() { return kFileRules; }

}  // namespace modellint
