"""Who is asking, and what they may do: users, tokens and the audit log."""
