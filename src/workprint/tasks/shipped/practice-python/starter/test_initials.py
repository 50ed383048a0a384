import unittest

from initials import initials


class InitialsTest(unittest.TestCase):
    def test_three_words(self):
        self.assertEqual(initials("Ada King Lovelace"), "AKL")
