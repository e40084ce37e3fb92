"""Plain functions that read one person's data, with the shapes of their answers.

The API, its exports, the summary and the console all call these, so their numbers agree.
"""
