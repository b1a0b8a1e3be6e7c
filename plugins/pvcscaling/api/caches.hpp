#pragma once

#include <davit/context.hpp>

namespace pvcscaling {

struct Caches {
  davit::Cache inspectors;
  davit::Cache pods;
  davit::Cache pvcs;
  davit::Cache storage_classes;
  // Both by "NAMESPACE/NAME".
  davit::Index pods_by_inspector;
  davit::Index pods_by_pvc;
};

}  // namespace pvcscaling
