"""What stays out of the record. The server and the controller read these rules, and JavaScript gets them bundled."""
