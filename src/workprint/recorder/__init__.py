"""Everything that runs on the candidate's machine: the controller, the recorders, and the delivery of events."""
