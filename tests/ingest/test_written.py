import pytest

from ingest.fhir import written
from ingest.fhir.written import Interval


@pytest.mark.parametrize(
    ("text", "interval", "rest"),
    [
        ("3,5 bis 5,1 mmol/L", Interval(3.5, 5.1), "mmol/L"),
        ("3,5 a 5,1 mmol/L", Interval(3.5, 5.1), "mmol/L"),
        ("De 3,5 a 5,1", Interval(3.5, 5.1), ""),
        ("desde 3,5 hasta 5,1", Interval(3.5, 5.1), ""),
        ("entre 3,5 y 5,1", Interval(3.5, 5.1), ""),
        ("von 3,5 bis 5,1", Interval(3.5, 5.1), ""),
        ("zwischen 3,5 und 5,1", Interval(3.5, 5.1), ""),
        ("desde 3,5", Interval(3.5), ""),
        ("bis zu 40", Interval(high=40), ""),
        ("Hasta 40 U/L", Interval(high=40), "U/L"),
        ("ab 60", Interval(low=60), ""),
        ("above 60", Interval(low=60, excludes_low=True), ""),
        ("über 60", Interval(low=60, excludes_low=True), ""),
        ("unter 5,7 %", Interval(high=5.7, excludes_high=True), "%"),
        ("inferior a 200", Interval(high=200, excludes_high=True), ""),
        ("mayor de 1.200,5", Interval(low=1200.5, excludes_low=True), ""),
    ],
)
def test_a_range_is_read_as_german_and_spanish_labs_write_it(text, interval, rest):
    assert written.range_of(text) == (interval, rest)


@pytest.mark.parametrize("text", ["1a2", "abnormal 3", "1,200 a 1,500"])
def test_what_only_resembles_a_range_is_none(text):
    assert written.range_of(text) is None
