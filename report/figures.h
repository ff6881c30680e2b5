#pragma once

#include <cstdint>
#include <string>

// Numbers as a person reads them.
namespace modellint {

// "25,636,712"
std::string GroupedDigits(uint64_t count);
// Four digits, or all before the point of a number below a billion.
std::string ShortNumber(double number);
// "12.5%". Only all is "100%", and only nothing is "0%".
std::string ShareText(uint64_t part, uint64_t whole);

}  // namespace modellint
