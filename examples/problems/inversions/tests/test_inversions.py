import os
import runpy
import unittest

inversions = runpy.run_path(os.environ["HILLCLIMB_SOLUTION"])["inversions"]


class Inversions(unittest.TestCase):
    def test_short_lists(self):
        self.assertEqual([inversions(values) for values in ([], [1], [1, 2], [2, 1], [3, 1, 2])], [0, 0, 0, 1, 2])

    def test_equal_values_are_in_order(self):
        self.assertEqual(inversions([1, 0] * 600), 600 * 601 // 2)

    def test_values_that_are_not_whole_numbers(self):
        self.assertEqual(inversions([0.5, -2, 0.25]), 2)
        self.assertEqual(inversions(["pear", "fig", "apple"]), 3)

    def test_the_list_is_left_alone(self):
        values = [3, 2, 1]
        inversions(values)
        self.assertEqual(values, [3, 2, 1])
