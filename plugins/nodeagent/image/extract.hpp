#pragma once

#include "nodeagent/config/config.hpp"
#include "nodeagent/node/root_fs.hpp"

#include <davit/context.hpp>

namespace nodeagent {

/// Appends one file of an image to `out`. Layers are fetched from the top, and only as far down as need be.
/// Names in an archive are only ever compared, and nothing is unpacked before its digest has been checked.
void extract(davit::Context& ctx, const RootFs& root, const ImageSource& source, AtomicFile& out);

}  // namespace nodeagent
