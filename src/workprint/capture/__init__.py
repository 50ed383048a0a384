"""Screen evidence over MCP: the producer and the consumer."""
