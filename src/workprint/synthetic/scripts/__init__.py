"""One scripted session for each archetype. The tests run each version of the code, to check the reports given here."""
