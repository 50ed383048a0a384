"""The foreground application, idle time and sleep, as far as the system tells them."""
