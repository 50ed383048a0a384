"""The assistants under test.

Each runs in a separate process from the code that knows the answers, and receives nothing but a Request.
"""
