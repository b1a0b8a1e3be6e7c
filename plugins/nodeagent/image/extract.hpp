#pragma once

#include "nodeagent/config/config.hpp"
#include "nodeagent/node/root_fs.hpp"

#include <davit/context.hpp>

namespace nodeagent {

/// Appends the content of one file in an image to `out`. Layers are downloaded from the top down, and only as
/// far as is needed to find the file. A layer is unpacked only after its digest is verified, and no file is
/// ever created under a name from an archive.
void extract(davit::Context& ctx, const RootFs& root, const ImageSource& source, AtomicFile& out);

}  // namespace nodeagent
