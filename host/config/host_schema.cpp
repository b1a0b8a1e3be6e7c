#include "config/config.hpp"
#include "config/yaml.hpp"

#include <utility>

namespace davit::config {

Json host_schema() {
  constexpr std::string_view text = R"(
type: object
required: [version]
properties:
  version:
    type: integer
    enum: [1]
    description: The version of this file's format.
  name:
    type: string
    format: dns-label
    default: davit
    description: Names and labels the host's own objects, such as its Lease.
  release:
    type: string
    format: dns-label
    default: ""
    description: Hosts of one release and namespace never reconcile the same plugin at once. If empty, it is the host's name.
  cluster:
    type: object
    properties:
      kubeconfig:
        type: string
        format: path
        default: ""
        description: "If empty: $KUBECONFIG, else the Pod's ServiceAccount, else ~/.kube/config."
      namespaces:
        type: array
        items: {type: string, format: dns-label}
        default: []
        description: Limits watches and RBAC rules for namespaced kinds to these namespaces. Empty means all.
      namespaceSelector:
        type: string
        default: ""
        description: Limits the host to the namespaces that match this label selector, such as "team=a". It excludes namespaces.
      installCRDs:
        type: boolean
        default: true
        description: Create missing CRDs, and update those that davit created. Another installer's CRDs are never changed.
      ownedByRoles:
        type: boolean
        default: false
        description: Make the Role and ClusterRole of the host's name own the host's objects, so that they are deleted together.
      maxWritesInFlight:
        type: integer
        minimum: 1
        maximum: 1000
        description: A fixed limit on the writes that are sent at once. Without it, the limit follows the API server's latency.
  leaderElection:
    type: object
    properties:
      enabled:
        type: boolean
        default: true
        description: Run controllers only while holding the Lease.
      leaseDuration:
        type: string
        format: duration
        default: 15s
        description: How long other replicas wait before they acquire a Lease that is not renewed.
      renewDeadline:
        type: string
        format: duration
        default: 10s
        description: How long the leader tries to renew the Lease before it gives up leadership.
      retryPeriod:
        type: string
        format: duration
        default: 2s
        description: The time between attempts to acquire or renew the Lease.
  admin:
    type: object
    properties:
      listen:
        type: string
        format: listen-address
        default: ":8080"
        description: The address that serves health probes, metrics and the status.
      detailsFor:
        type: string
        enum: [loopback, anyone]
        default: loopback
        description: Which clients of the admin port see error messages and the names of objects.
      history:
        type: integer
        minimum: 0
        maximum: 1000000
        default: 1024
        description: The number of objects whose last reconciles are kept for `davit why`.
  admission:
    type: object
    properties:
      listen:
        type: string
        format: listen-address
        default: ":9443"
        description: The address that serves webhooks. It is opened only if a plugin has one.
      url:
        type: string
        default: ""
        description: The https URL at which the API server reaches a host outside the cluster.
      service:
        type: object
        properties:
          namespace:
            type: string
            format: dns-label
            default: davit-system
            description: The namespace of the webhook Service.
          name:
            type: string
            format: dns-label
            default: davit
            description: The Service through which the API server reaches the webhooks, if admission.url is empty.
      register:
        type: boolean
        default: true
        description: Maintain the webhook configurations, and spec.conversion of the CRDs that plugins convert.
      certDir:
        type: string
        format: path
        default: ""
        description: A directory with tls.crt and tls.key to serve. If empty, the host issues its own certificate.
      shutdownDelay:
        type: string
        format: duration
        default: 5s
        description: How long webhooks and listeners are still served after SIGTERM, while the Service's endpoints are updated.
  log:
    type: object
    properties:
      level:
        type: string
        enum: [debug, info, warning, error]
        default: info
        description: The lowest level that is logged.
      format:
        type: string
        enum: [text, json]
        default: text
        description: The format of log records. Each is one line on standard error.
  tracing:
    type: object
    properties:
      endpoint:
        type: string
        default: ""
        description: The base URL of an OTLP/HTTP collector for the plugins' spans. If empty, tracing is off.
  shutdownTimeout:
    type: string
    format: duration
    default: 25s
    description: How long a graceful shutdown may take. Keep it below the Pod's terminationGracePeriodSeconds.
  stateDir:
    type: string
    format: path
    default: ""
    description: "The directory where crashes are recorded. If empty: $STATE_DIRECTORY, else davit in $XDG_STATE_HOME or ~/.local/state."
  terminationLog:
    type: string
    format: path
    default: /dev/termination-log
    description: The file that a crash report is written to, if that file exists.
  pluginPath:
    type: array
    items: {type: string, format: path}
    default: []
    description: Directories that are searched for NAME.so before the host's own plugin directory.
  plugins:
    type: object
    description: The plugins to run, by name. Listing one enables it.
    additionalProperties:
      type: object
      properties:
        enabled:
          type: boolean
          default: true
          description: A disabled plugin is neither loaded nor checked.
        path:
          type: string
          format: path
          default: ""
          description: The plugin's file, if that is not NAME.so on the plugin path.
        config:
          type: object
          description: The plugin's own settings.
        lease:
          type: object
          required: [namespace, name]
          description: An existing Lease, such as that of the operator being replaced. The plugin's controllers run only while the host holds it.
          properties:
            namespace:
              type: string
              format: dns-label
              description: The namespace of the Lease.
            name:
              type: string
              format: dns-subdomain
              description: The name of the Lease.
        movingTo:
          type: string
          format: dns-label
          default: ""
          description: Another host of the release. This one only serves the plugin's webhooks, until that one has registered them.
        movingIn:
          type: boolean
          default: false
          description: Register the plugin's webhooks only once the host's Deployment has rolled out, since another host serves them until then.
        rights:
          type: array
          default: []
          description: Further RBAC rules, for kinds that are named only at run time.
          items:
            type: object
            required: [verbs]
            properties:
              verbs:
                type: array
                minItems: 1
                items: {type: string, minLength: 1}
                description: The verbs to allow, such as get or watch.
              apiGroups:
                type: array
                items: {type: string}
                description: The API groups of the resources. The core group is the empty string.
              resources:
                type: array
                items: {type: string, minLength: 1}
                description: The resources, such as pods or pods/status.
              resourceNames:
                type: array
                items: {type: string, minLength: 1}
                description: Limits the rule to the objects with these names.
              nonResourceURLs:
                type: array
                items: {type: string, minLength: 1}
                description: URL paths to allow, instead of apiGroups and resources.
)";
  return std::move(read_yaml(text, "the host's schema").front());
}

}  // namespace davit::config
