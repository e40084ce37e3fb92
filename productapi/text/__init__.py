"""Whole, translatable sentences, with numbers and dates as the current reader wants them.

A function that takes `mark` applies it to any text that a user or a device wrote, such as a medicine's name.
"""
