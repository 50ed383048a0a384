"""The media types of static files, by file name ending."""

# Not from `mimetypes`: on Windows it reads the registry, where .js is often text/plain, and browsers then refuse it.
MEDIA_TYPES = {
    "css": "text/css",
    "html": "text/html",
    "js": "text/javascript",
    "svg": "image/svg+xml",
    "woff2": "font/woff2",
}
