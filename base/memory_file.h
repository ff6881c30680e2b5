#pragma once

#include <string>

#include "base/file.h"

namespace modellint {

File FileInMemory(std::string bytes);

}  // namespace modellint
