version: 1
name: "@name@"
pluginPath: [build]
plugins:
  "@name@":
    config:
      salutation: Hello
