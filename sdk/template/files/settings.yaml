# The schema of the plugin's `config`. The host checks it and fills in the defaults.
type: object
properties:
  salutation: {type: string, minLength: 1, maxLength: 64, default: Hello, description: What each greeting begins with.}
