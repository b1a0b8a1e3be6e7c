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
  cluster:
    type: object
    properties:
      kubeconfig:
        type: string
        format: path
        default: ""
        description: "If empty: $KUBECONFIG, else the Pod's service account, else ~/.kube/config."
      namespaces:
        type: array
        items: {type: string, format: dns-label}
        default: []
        description: Confines watches and rights for namespaced kinds. Empty means every namespace.
      installCRDs:
        type: boolean
        default: true
        description: Create missing CRDs and update those that davit made, never another installer's.
      ownedByRoles:
        type: boolean
        default: false
        description: Have the cluster delete the host's own objects along with the Role and ClusterRole of its name.
      maxWritesInFlight:
        type: integer
        minimum: 1
        maximum: 1000
        default: 8
        description: Further writes wait their turn, which plugins share fairly.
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
        description: How long others wait before they take a Lease that is not renewed.
      renewDeadline:
        type: string
        format: duration
        default: 10s
        description: How long the leader tries to renew before it gives up.
      retryPeriod:
        type: string
        format: duration
        default: 2s
        description: The time between attempts to take or renew.
  admin:
    type: object
    properties:
      listen:
        type: string
        format: listen-address
        default: ":8080"
        description: Where probes, metrics and the status are served.
      detailsFor:
        type: string
        enum: [loopback, anyone]
        default: loopback
        description: Who is shown error texts and the names of objects.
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
        description: Opened only when a plugin has a webhook.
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
            description: The namespace of that Service.
          name:
            type: string
            format: dns-label
            default: davit
            description: The Service through which the API server reaches the host, when there is no URL.
      register:
        type: boolean
        default: true
        description: Maintain the webhook configurations, and spec.conversion of the CRDs that plugins convert.
      certDir:
        type: string
        format: path
        default: ""
        description: A folder with tls.crt and tls.key to serve. If empty, the host issues its own certificate.
      shutdownDelay:
        type: string
        format: duration
        default: 5s
        description: How long webhooks go on being served after a signal, while endpoints are updated.
  log:
    type: object
    properties:
      level:
        type: string
        enum: [debug, info, warning, error]
        default: info
        description: The least that is logged.
      format:
        type: string
        enum: [text, json]
        default: text
        description: Each record is one line on standard error.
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
    description: How long an orderly shutdown may take. Keep it below the Pod's grace period.
  stateDir:
    type: string
    format: path
    default: ""
    description: "Where crashes are recorded. If empty: $STATE_DIRECTORY, else davit in $XDG_STATE_HOME or ~/.local/state."
  terminationLog:
    type: string
    format: path
    default: /dev/termination-log
    description: Gets the report of a crash, if the file exists.
  pluginPath:
    type: array
    items: {type: string, format: path}
    default: []
    description: Folders searched for NAME.so before the host's own plugin folder.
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
          description: Its file, when that is not NAME.so on the plugin path.
        config:
          type: object
          description: The plugin's own settings.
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
                description: Such as get or watch.
              apiGroups:
                type: array
                items: {type: string}
                description: The core group is the empty string.
              resources:
                type: array
                items: {type: string, minLength: 1}
                description: Such as pods or pods/status.
              resourceNames:
                type: array
                items: {type: string, minLength: 1}
                description: Confines the rule to these objects.
              nonResourceURLs:
                type: array
                items: {type: string, minLength: 1}
                description: Paths, in place of groups and resources.
)";
  return std::move(read_yaml(text, "the host's schema").front());
}

}  // namespace davit::config
