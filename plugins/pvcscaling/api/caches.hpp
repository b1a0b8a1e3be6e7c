#pragma once

#include <davit/context.hpp>

namespace pvcscaling {

struct Caches {
  davit::Cache inspectors;
  davit::Cache pods;
  davit::Cache pvcs;
  davit::Cache storage_classes;
  // These index Pods by the inspector that they name and by the PVCs that they use. The index values are
  // "NAMESPACE/NAME".
  davit::Index pods_by_inspector;
  davit::Index pods_by_pvc;
};

}  // namespace pvcscaling
