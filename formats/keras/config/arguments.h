#pragma once

#include <string>
#include <string_view>

#include "formats/keras/config/classes.h"
#include "formats/keras/config/json.h"
#include "formats/keras/config/loader.h"

namespace modellint {

// The names and values of the arguments in an object's config, and the objects among them that are no layers.
void CheckArguments(KerasClass type, const KerasJson& config, const std::string& user, KerasLoader& loader);

// Whether the config cannot be that of Keras's class, so that it must be of the user's own class of the same name.
bool IsOfNamesake(KerasClass type, const KerasJson& config, const KerasLoader& loader);

// A value that should be an initializer, say: null, a name or an object.
void CheckObjectInSpace(const KerasJson& value, std::string_view space, const std::string& user, KerasLoader& loader);
// An object that Keras finds by its module.
void CheckObjectByModule(const KerasJson& object, const std::string& user, KerasLoader& loader);

// That of a layer's `dtype`, in either form.
std::string_view PolicyNameOf(const KerasJson& dtype);
bool IsKerasDtype(std::string_view name);

}  // namespace modellint
