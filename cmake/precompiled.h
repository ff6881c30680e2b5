// What nearly every source includes. Nothing of the project's own belongs here: editing it would recompile everything.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include <fmt/core.h>

#include "proto/checkpoint.pb.h"
#include "proto/meta_graph.pb.h"
#include "proto/variable.pb.h"
