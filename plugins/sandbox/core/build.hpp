#pragma once

/// Identifies the build. The generated file build.cpp defines these values, so that a new commit recompiles
/// only that file.
namespace sandbox::build {

extern const char* const version;
extern const char* const commit;
extern const char* const date;
extern const char* const compiler;

}  // namespace sandbox::build
