use_default_settings: true
server:
  # The limiter would allow Doornote four searches an hour.
  limiter: false
  public_instance: false
search:
  # Doornote reads JSON, which SearXNG refuses by default.
  formats: [html, json]
