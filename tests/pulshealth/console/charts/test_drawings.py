"""ECG traces as SVG points."""

from pulshealth.console.charts import drawings


def test_each_strip_starts_at_the_left_and_the_last_may_be_short():
    # At 2 Hz a point is 12.5 mm from the last, and 100 µV are 1 mm above the baseline at 20.
    strips = drawings.ecg_strips([0, 100, -250, 1000, 5], 2, seconds=1.5)
    assert strips == ["0.00,20.00 12.50,19.00 25.00,22.50", "0.00,10.00 12.50,19.95"]
