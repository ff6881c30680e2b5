#include "formats/server/arguments.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <stdexcept>

#include <fmt/core.h>

#include "base/nearest.h"
#include "base/text.h"

namespace modellint {
namespace {

struct ServerFlag {
  enum Type : uint8_t { kSwitch, kInteger, kReal, kText };

  std::string_view name;
  Type type;
};

constexpr auto kServerFlags = std::to_array<ServerFlag>({
    {"allow_version_labels_for_unavailable_models", ServerFlag::kSwitch},
    {"batching_parameters_file", ServerFlag::kText},
    {"enable_batching", ServerFlag::kSwitch},
    {"enable_grpc_healthcheck_service", ServerFlag::kSwitch},
    {"enable_model_warmup", ServerFlag::kSwitch},
    {"enable_per_model_batching_parameters", ServerFlag::kSwitch},
    {"enable_profiler", ServerFlag::kSwitch},
    {"enable_serialization_as_tensor_content", ServerFlag::kSwitch},
    {"enable_signature_method_name_check", ServerFlag::kSwitch},
    {"file_system_poll_wait_seconds", ServerFlag::kInteger},
    {"flush_filesystem_caches", ServerFlag::kSwitch},
    {"grpc_channel_arguments", ServerFlag::kText},
    {"grpc_max_threads", ServerFlag::kInteger},
    {"grpc_socket_path", ServerFlag::kText},
    {"load_retry_interval_micros", ServerFlag::kInteger},
    {"max_num_load_retries", ServerFlag::kInteger},
    {"mixed_precision", ServerFlag::kText},
    {"model_base_path", ServerFlag::kText},
    {"model_config_file", ServerFlag::kText},
    {"model_config_file_poll_wait_seconds", ServerFlag::kInteger},
    {"model_name", ServerFlag::kText},
    {"monitoring_config_file", ServerFlag::kText},
    {"num_load_threads", ServerFlag::kInteger},
    {"num_request_iterations_for_warmup", ServerFlag::kInteger},
    {"num_tflite_interpreters_per_pool", ServerFlag::kInteger},
    {"num_tflite_pools", ServerFlag::kInteger},
    {"num_unload_threads", ServerFlag::kInteger},
    {"per_process_gpu_memory_fraction", ServerFlag::kReal},
    {"platform_config_file", ServerFlag::kText},
    {"port", ServerFlag::kInteger},
    {"prefer_tflite_model", ServerFlag::kSwitch},
    {"remove_unused_fields_from_bundle_metagraph", ServerFlag::kSwitch},
    {"rest_api_enable_cors_support", ServerFlag::kSwitch},
    {"rest_api_num_threads", ServerFlag::kInteger},
    {"rest_api_port", ServerFlag::kInteger},
    {"rest_api_timeout_in_ms", ServerFlag::kInteger},
    {"saved_model_tags", ServerFlag::kText},
    {"skip_initialize_tpu", ServerFlag::kSwitch},
    {"ssl_config_file", ServerFlag::kText},
    {"tensorflow_inter_op_parallelism", ServerFlag::kInteger},
    {"tensorflow_intra_op_parallelism", ServerFlag::kInteger},
    {"tensorflow_session_config_file", ServerFlag::kText},
    {"tensorflow_session_parallelism", ServerFlag::kInteger},
    {"thread_pool_factory_config_file", ServerFlag::kText},
    {"use_alts_credentials", ServerFlag::kSwitch},
    {"version", ServerFlag::kSwitch},
    {"xla_cpu_compilation_enabled", ServerFlag::kSwitch},
    {"xla_gpu_compilation_enabled", ServerFlag::kSwitch},
});

const ServerFlag* ServerFlagNamed(std::string_view name) {
  const auto* flag = std::ranges::find(kServerFlags, name, &ServerFlag::name);
  return flag != kServerFlags.end() ? flag : nullptr;
}

const ServerFlag* NearestServerFlag(std::string_view name) {
  NearestName nearest(name);
  for (const ServerFlag& flag : kServerFlags) nearest.Consider(flag.name);
  return nearest.best() ? ServerFlagNamed(*nearest.best()) : nullptr;
}

std::optional<bool> ParseServerSwitch(std::string_view value) {
  const std::string lower = ToLower(value);
  if (lower == "true" || lower == "1") return true;
  return lower == "false" || lower == "0" ? std::optional(false) : std::nullopt;
}

// The server reads numbers with sscanf, which passes over blanks and a plus sign before them.
std::optional<int64_t> ParseServerInteger(const std::string& value) {
  char* end = nullptr;
  const int64_t number = std::strtoll(value.c_str(), &end, 10);
  return end != value.c_str() && *end == '\0' ? std::optional(number) : std::nullopt;
}

// Empty if the value will do.
std::string_view WhatFlagTakes(const ServerFlag& flag, const std::string& value) {
  if (flag.type == ServerFlag::kSwitch) return ParseServerSwitch(value) ? "" : "true, false, 1 or 0";
  if (flag.type == ServerFlag::kInteger) return ParseServerInteger(value) ? "" : "a whole number";
  if (flag.type == ServerFlag::kText) return "";
  char* end = nullptr;
  static_cast<void>(std::strtof(value.c_str(), &end));
  return end != value.c_str() && *end == '\0' ? "" : "a number";
}

ServerArguments::Ignored IgnoredWord(const ShellWord& word, std::string_view name, const ShellWord* value) {
  const std::string shown = ShownWord(word.text().substr(0, word.text().find('=')));
  const auto fault = [&](std::string message, std::string help) {
    return Fault{word.place(), shown, std::move(message), std::move(help)};
  };
  if (!word.text().starts_with('-')) {
    return {fault(fmt::format("the server takes only flags, and passes over '{}'", ShownWord(word.text())),
                  "remove it, or write it as --NAME=VALUE")};
  }
  const ServerFlag* flag = ServerFlagNamed(name);
  if (flag == nullptr) {
    const ServerFlag* near = NearestServerFlag(name);
    return {fault(fmt::format("the server has no flag '{}', and passes over it{}", shown,
                              near != nullptr ? fmt::format("; did you mean '--{}'?", near->name) : ""),
                  "correct or remove it; Docker's own options go before the image"),
            near != nullptr ? near->name : ""};
  }
  const bool is_long = shown == fmt::format("--{}", name);
  const std::string meant = value != nullptr ? ShownWord(value->text()) : "VALUE";
  return {fault(fmt::format("the server passes over '{}', since a flag needs {}", shown,
                            is_long ? "'=' before its value" : "two dashes"),
                is_long ? fmt::format("write --{}={}", name, meant) : fmt::format("write --{}", name)),
          flag->name};
}

}  // namespace

std::string ShownWord(std::string_view text) {
  std::string shown;
  for (const char byte : text) shown += byte == ShellWord::kUnknownPart ? "$..." : std::string(1, byte);
  return shown;
}

ServerArguments::ServerArguments(std::span<const ShellWord> words) {
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i].text() == "--" && i + 1 < words.size()) {
      ignored_.push_back({{words[i].place(), "--", "the server passes over all that follows '--'", "remove it"}});
      is_complete_ = false;  // What it then lacks has this one cause.
      return;
    }
    if (Read(words[i], i + 1 < words.size() ? &words[i + 1] : nullptr)) ++i;
  }
}

bool ServerArguments::Read(const ShellWord& word, const ShellWord* next) {
  const std::string_view text = word.text();
  const std::string_view written = text.substr(0, text.find('='));
  if (written.find(ShellWord::kUnknownPart) != std::string_view::npos) {
    is_complete_ = false;
    return false;
  }
  const std::string_view name = written.substr(std::min(written.find_first_not_of('-'), written.size()));
  asks_for_help_ |= text == "--help" || text == "-h" || text == "--version";
  const bool has_value = written.size() < text.size();
  const bool may_take_next = !has_value && next != nullptr && text.starts_with('-') && !next->text().starts_with('-');
  const ServerFlag* flag = written.size() == name.size() + 2 ? ServerFlagNamed(name) : nullptr;
  if (flag == nullptr || (!has_value && flag->type != ServerFlag::kSwitch)) {
    if (!Trim(text).empty()) ignored_.push_back(IgnoredWord(word, name, may_take_next ? next : nullptr));
    return may_take_next && (next->known() || flag != nullptr);
  }
  const ShellWord value = has_value ? word.AfterEqualsSign() : ShellWord();
  given_.insert_or_assign(flag->name, Given{word, value});
  if (const std::string_view takes = has_value && value.known() ? WhatFlagTakes(*flag, value.text()) : "";
      !takes.empty()) {
    malformed_.push_back({word.place(), std::string(written),
                          fmt::format("'{}' takes {}, not '{}', so the server exits", written, takes, value.text()),
                          "correct the value"});
  }
  const std::optional<bool> meant = may_take_next ? ParseServerSwitch(next->text()) : std::nullopt;
  if (!meant) return false;
  ignored_.push_back({{next->place(), std::string(written),
                       fmt::format("the server passes over '{}'{}", next->text(),
                                   *meant ? "" : fmt::format(", so '{}' is turned on", written)),
                       fmt::format("write {}={}", written, next->text())}});
  return true;
}

const ServerArguments::Given* ServerArguments::Find(std::string_view flag) const {
  if (ServerFlagNamed(flag) == nullptr) throw std::logic_error(fmt::format("the server has no flag {}", flag));
  const auto found = given_.find(flag);
  return found != given_.end() ? &found->second : nullptr;
}

const ShellWord* ServerArguments::Text(std::string_view flag) const {
  const Given* given = Find(flag);
  return given != nullptr && !given->value.empty() ? &given->value : nullptr;
}

std::optional<bool> ServerArguments::Switch(std::string_view flag) const {
  const Given* given = Find(flag);
  if (given == nullptr) return is_complete_ ? std::optional(false) : std::nullopt;
  return Contains(given->word.text(), "=") ? ParseServerSwitch(given->value.text()) : true;
}

std::optional<int64_t> ServerArguments::Number(std::string_view flag, int64_t by_default) const {
  const Given* given = Find(flag);
  if (given == nullptr) return is_complete_ ? std::optional(by_default) : std::nullopt;
  return given->value.known() ? ParseServerInteger(given->value.text()) : std::nullopt;
}

const ServerArguments::Ignored* ServerArguments::FailedToSet(std::string_view flag) const {
  const auto found = std::ranges::find(ignored_, flag, &Ignored::meant);
  return found != ignored_.end() ? &*found : nullptr;
}

}  // namespace modellint
