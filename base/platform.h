#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <ctime>
#include <span>
#include <string>

// Every call that POSIX lacks. Away from Linux a hint does nothing, and the others take a portable way.
namespace modellint {

// Those that this process may run on.
int UsableCores();

// The variables as "NAME=value", up to a null pointer.
char** EnvironmentVariables();

timespec ModificationTime(const struct stat& status);

// A descriptor of a new file without a name, for little data. -1 with `errno` on failure.
int OpenNamelessFile();

// In bytes; 0 if unknown.
uint64_t AddressSpaceInUse();
void EndWithParentProcess();
void ForbidCoreDump();

// These two are true only if the system says so in one step.
bool IsFreeOfLinks(const std::string& path);  // As far as it exists.
bool HasNoSubfolders(const std::string& folder);

// Gives whether the hint was taken.
bool AskForHugePages(std::span<char> pages);

// Grows the heap by about `bytes` in one step, and gives the new addresses. Only the main thread's first call does so.
std::span<char> GrowHeap(size_t bytes);

}  // namespace modellint
