"""The window that an assistant is tested on, the MCP server that acts on it, and the harness's client for both."""
