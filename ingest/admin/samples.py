"""The admin pages of the sample table. It has few indexes, so day counts show where to look."""

from collections import defaultdict
from typing import Any

from django.db.models import Q, QuerySet, Sum
from django.urls import reverse

from ingest import feeds
from ingest.admin.cells import detail_cell, heading
from ingest.admin.rows import DETAIL_TEXT, PAGE_SIZE, RowAdmin
from ingest.admin.selection import Selection
from ingest.instants import DAY
from ingest.models import DayCount, Sample
from ingest.models.fields import json_text
from ingest.store import identity, judging
from ingest.store.samples import DETAILS
from ingest.verdicts import Verdict

_IN_EVERY_DETAIL = ("sample", "person", "start_us")


class BySampleAdmin(RowAdmin):
    """For a table whose key is a sample's id."""

    def with_uuid(self, uuid: bytes, selection: Selection) -> Q:
        found = (identity.ids_of(person_id, [uuid]) for person_id in selection.person_ids)
        return Q(pk__in=[pk for ids in found for pk in ids.values()])


class SampleAdmin(BySampleAdmin):
    columns = ["type", "start_us", "end_us", "value", "source", "verdict", "uuid"]
    type_path, source_path, uuid_path = "type", "source", "uuid"

    def narrow(self, rows: QuerySet[Any], selection: Selection) -> QuerySet[Any]:
        rows = super().narrow(rows, selection)
        return rows if selection.values["q"] else rows.filter(self._next_days(selection))

    def _next_days(self, selection: Selection) -> Q:
        """A filter for the few types and days that hold the next page, found in the day counts."""
        start, end = selection.span
        if selection.values["key"] is not None:
            end = min(end, selection.values["key"] + 1)
        # Each query below adds its own lower bound. Given two, SQLite would search by the first only.
        counts = super().narrow(DayCount.objects.filter(start_us__lt=end), selection)
        by_day = counts.filter(start_us__gt=start - DAY).values_list("start_us").annotate(Sum("samples"))
        oldest, found = end, 0
        for oldest, samples in by_day.order_by("-start_us")[: PAGE_SIZE + 2]:
            # Do not count a day that is only partly in the range: it may add nothing to this page.
            found += samples if oldest + DAY <= end else 0
            if found > PAGE_SIZE:
                break
        types = defaultdict(set)
        for day, type_id in counts.filter(start_us__gte=oldest).values_list("start_us", "type"):
            types[day].add(type_id)
        days = [Q(type__in=ids, start_us__range=(day, day + DAY - 1)) for day, ids in types.items()]
        return Q(*days, _connector=Q.OR) if days else Q(pk__in=[])

    def links(self, row: Sample) -> dict[str, str]:
        if row.verdict != Verdict.COPY:
            return {}
        shown = judging.shown_instead_of(row)
        if shown is None:
            return {}
        return {"Open the sample that is shown": reverse("admin:ingest_sample_change", args=[shown.id])}

    def details(self, row: Sample, zone: str) -> dict[str, str]:
        fields = super().details(row, zone)
        del fields["metadata keys"], fields["metadata values"]
        fields["type"] = f"{row.type} ({row.type.identifier[:200]})"
        fields["feed"] = feeds.of_sample(row.feed, row.imported_by_id).label
        fields["metadata"] = json_text(row.metadata)[:DETAIL_TEXT]
        for detail in DETAILS[row.kind].objects.filter(pk=row.pk) if row.kind in DETAILS else ():
            own = [field for field in detail._meta.concrete_fields if field.name not in _IN_EVERY_DETAIL]
            fields |= {
                f"{detail._meta.verbose_name}: {heading(f)}": detail_cell(detail, f, zone, DETAIL_TEXT)
                for f in own
            }
        return fields
