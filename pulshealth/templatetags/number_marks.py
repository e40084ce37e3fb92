"""The language's marks in numbers, for scripts that write some."""

from django import template

from ingest import numbers

register = template.Library()
register.simple_tag(numbers.decimal_mark)
register.simple_tag(numbers.thousands_mark)
