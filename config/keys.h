#pragma once

#include <string_view>
#include <vector>

// The keys of each map in a config. The reader refuses all others, and a test holds the JSON Schema to them.
namespace modellint {

using ConfigKeys = std::vector<std::string_view>;

inline ConfigKeys TopLevelKeys() {
  return {"version", "required-version", "extends",     "exclude",  "fail-on", "target",   "rules",
          "locked",  "overrides",        "conversions", "restores", "waivers", "baseline", "custom"};
}
inline ConfigKeys TargetKeys() {
  return {"tensorflow", "extra-ops", "devices", "keras", "custom-objects", "model-roots", "runtime"};
}
inline ConfigKeys OverrideKeys() { return {"paths", "rules", "target"}; }
inline ConfigKeys OverrideTargetKeys() { return {"runtime"}; }
// In the order of TargetRuntime.
inline ConfigKeys RuntimeNames() { return {"tflite", "tflite-micro", "tflite-gpu", "mediapipe", "opencv"}; }
inline ConfigKeys ConversionKeys() { return {"flags", "model", "output"}; }
inline ConfigKeys RestoreKeys() { return {"graph", "checkpoint", "may-differ", "min-restored", "rename"}; }
inline ConfigKeys WaiverKeys() { return {"rule", "reason", "path", "subject", "until", "owner"}; }
inline ConfigKeys CustomRuleKeys() {
  return {"id", "severity", "summary", "message", "help", "each", "within", "where", "require"};
}
inline ConfigKeys TestKeys() { return {"in", "matches", "min", "max", "set", "count", "contains", "not"}; }
inline ConfigKeys CountKeys() { return {"min", "max"}; }
inline ConfigKeys SignatureKeys() { return {"inputs", "outputs"}; }

}  // namespace modellint
