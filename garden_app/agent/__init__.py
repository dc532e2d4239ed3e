"""What agents touch: the prompt hook, the MCP server and the OpenClaw plugin."""
