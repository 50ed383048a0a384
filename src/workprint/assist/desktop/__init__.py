"""The real window, the UI server that acts on it, and the harness's hold on both."""
