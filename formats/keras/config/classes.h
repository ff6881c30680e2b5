#pragma once

#include <string>
#include <string_view>

#include "formats/keras/config/json.h"
#include "formats/keras/config/loader.h"

// How Keras gets from the names in a config to its own classes and functions. All of these report what it cannot find.
// `user` is what needs the object, for messages: "layer 'dense'".
namespace modellint {

// A class's key in the tables of KerasRelease, such as "layers.Dense". Empty for the user's own, and after a fault.
struct KerasClass {
  std::string_view key{};

  explicit operator bool() const { return !key.empty(); }
  bool IsIn(std::string_view space) const {
    return key.starts_with(space) && key.substr(space.size()).starts_with('.');
  }
  std::string_view name() const { return key.substr(key.rfind('.') + 1); }
};

// Among the layers that the loader of .h5 files knows.
KerasClass FindLegacyLayer(const KerasJson& object, const std::string& user, KerasLoader& loader);
// By `module` and `class_name`.
KerasClass FindClassByModule(const KerasJson& object, const std::string& user, KerasLoader& loader);
// By `class_name` alone, within a space such as "initializers".
KerasClass FindClassInSpace(const KerasJson& object, std::string_view space, const std::string& user,
                            KerasLoader& loader);
// A bare name, such as "relu" or "he_normal".
void FindNameInSpace(std::string_view name, std::string_view space, const std::string& user, KerasLoader& loader);
// An object of the class "function".
void FindFunction(const KerasJson& object, const std::string& user, KerasLoader& loader);

void ReportCustomObject(std::string_view name, const KerasJson& object, const std::string& user, KerasLoader& loader);

// As Keras makes the names of groups: "conv2d_transpose", "p_re_lu".
std::string KerasSnakeCase(std::string_view name);

}  // namespace modellint
