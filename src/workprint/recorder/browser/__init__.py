"""The managed browser: Edge, Chrome or Chromium in a profile that lasts one session."""
