"""Events in, result out. Pure: no I/O and no clock."""
