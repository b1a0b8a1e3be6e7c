type: object
required: [catalog, token]
properties:
  catalog: {type: string, description: "The URL of the catalog, such as https://catalog.example.com."}
  token: {type: string, description: The bearer token for the catalog.}
