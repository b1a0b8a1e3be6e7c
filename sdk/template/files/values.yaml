# For davit's Helm chart. It cannot see into the image, so `rights` repeats what the plugin declares:
# `davit plugins @name@` lists that.
plugins:
  "@name@":
    image: @name@:0.1.0
    config:
      salutation: Hello
    rights:
      - {apiGroups: [@name@.example.com], resources: [greetings], verbs: [get, list, watch]}
      - {apiGroups: [@name@.example.com], resources: [greetings/status], verbs: [patch]}
      - {apiGroups: [@name@.example.com], resources: [greetings/finalizers], verbs: [update]}
      - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch]}
