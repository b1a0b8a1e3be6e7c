// Compiles the conversion of a Pod's spec once, so that a plugin does not compile it after each edit. It is a
// library of its own, so a plugin with no Pod template does not grow by it.

#include <davit/k8s/core_v1.hpp>

template void davit::detail::list_members_of<davit::k8s::PodSpec>(void*, Members&);
