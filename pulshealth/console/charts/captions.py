"""What a chart says of its points, by whether each is a day, a week, a month or a year."""

from django.utils.translation import gettext_lazy

# Above the dates in the chart's table.
HEADINGS = {
    "day": gettext_lazy("Day"),
    "week": gettext_lazy("Week from"),
    "month": gettext_lazy("Month from"),
    "year": gettext_lazy("Year from"),
}
DAILY_AVERAGES = {
    "week": gettext_lazy("Daily average of each week"),
    "month": gettext_lazy("Daily average of each month"),
    "year": gettext_lazy("Daily average of each year"),
}
TOTALS = {
    "day": gettext_lazy("Total of each day"),
    "week": gettext_lazy("Total of each week"),
    "month": gettext_lazy("Total of each month"),
    "year": gettext_lazy("Total of each year"),
}
ENTRIES = {
    "day": gettext_lazy("Entries each day"),
    "week": gettext_lazy("Entries each week"),
    "month": gettext_lazy("Entries each month"),
    "year": gettext_lazy("Entries each year"),
}
DOSES = {
    "day": gettext_lazy("Doses each day"),
    "week": gettext_lazy("Doses each week"),
    "month": gettext_lazy("Doses each month"),
    "year": gettext_lazy("Doses each year"),
}
BANDS = {
    "day": gettext_lazy("Mean, lowest and highest of each day"),
    "week": gettext_lazy("Mean, lowest and highest of each week"),
    "month": gettext_lazy("Mean, lowest and highest of each month"),
    "year": gettext_lazy("Mean, lowest and highest of each year"),
}
