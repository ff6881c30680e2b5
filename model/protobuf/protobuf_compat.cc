#include "model/protobuf/protobuf_compat.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/stubs/common.h>
#include <google/protobuf/text_format.h>

// Release 22 moved to Abseil's logging and string views.
#if GOOGLE_PROTOBUF_VERSION >= 4022000
#include <absl/log/globals.h>
#else
#include <google/protobuf/stubs/logging.h>
#endif

#include "base/limits.h"

namespace modellint {
namespace {

class FirstErrorCollector : public google::protobuf::io::ErrorCollector {
 public:
  explicit FirstErrorCollector(TextParseError& error) : error_(error) {}

#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int line, int column, absl::string_view message) override { Keep(line, column, View(message)); }
#else
  void AddError(int line, int column, const std::string& message) override { Keep(line, column, message); }
#endif

 private:
  void Keep(int line, int column, std::string_view message) {
    if (error_.message.empty()) error_ = {line, column, std::string(message)};
  }

  TextParseError& error_;
};

}  // namespace

void SilenceProtobufLog() {
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
#else
  google::protobuf::SetLogHandler(nullptr);
#endif
}

bool ParseBinary(std::string_view bytes, google::protobuf::Message& message) {
  return bytes.size() <= kMaxMessageBytes && message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

bool ParseText(std::string_view text, google::protobuf::Message& message, TextParseError& error) {
  error = {};
  if (text.size() > kMaxMessageBytes) {
    error.message = "The text is longer than protobuf can read.";
    return false;
  }
  FirstErrorCollector collector(error);
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&collector);
  parser.SetRecursionLimit(kMaxMessageDepth);
  google::protobuf::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  return parser.Parse(&stream, &message) && error.message.empty();
}

}  // namespace modellint
