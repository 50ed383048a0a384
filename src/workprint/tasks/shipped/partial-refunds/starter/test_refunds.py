import unittest

from orders import Line, Order
from refunds import refund


class RefundTest(unittest.TestCase):
    def test_one_of_two_mugs(self):
        order = Order([Line("MUG", 2, 900)], shipping=450)
        self.assertEqual(refund(order, [], [("MUG", 1)]), 900)

    def test_a_discount_lowers_the_refund(self):
        order = Order([Line("MUG", 1, 1000), Line("POT", 1, 3000)], discount=400)
        self.assertEqual(refund(order, [], [("POT", 1)]), 2700)

    def test_a_product_that_was_not_ordered(self):
        with self.assertRaises(ValueError):
            refund(Order([Line("MUG", 1, 900)]), [], [("POT", 1)])
