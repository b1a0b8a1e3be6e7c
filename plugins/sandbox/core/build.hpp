#pragma once

/// What the plugin was built from. A generated file defines these, so that a new commit rebuilds only that.
namespace sandbox::build {

extern const char* const version;
extern const char* const commit;
extern const char* const date;
extern const char* const compiler;

}  // namespace sandbox::build
