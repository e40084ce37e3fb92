"""Read-only pages for a table of any size: paged by key, and never counted.

The admin's own list counts its rows and pages by offset, and its filters list every distinct value.
"""

from datetime import date
from functools import reduce
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Model, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse

from accounts.admin.scope import ScopedAdmin, page, require_manager
from accounts.models import Person
from ingest.admin.cells import cell, detail_cell, heading
from ingest.admin.selection import Selection
from ingest.instants import LAST_DAY

PAGE_SIZE = 50
LIST_TEXT = 120
DETAIL_TEXT = 20_000


class RowAdmin(ScopedAdmin):
    columns: list[str] = []
    # The two columns that the list is sorted by, highest first.
    keys = ("start_us", "pk")
    # The field that each filter uses. None means that the table does not offer that filter.
    time_path: str | None = "start_us"
    type_path: str | None = None
    source_path: str | None = None
    uuid_path: str | None = None
    # The URL name of a console page that shows one row, if there is one.
    drawn_by: str | None = None
    # Links that the cells follow, beyond the columns themselves.
    also_related: list[str] = []

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        _read_only(request)
        selection = Selection(request)
        rows = self.page_of_rows(selection) if selection.valid else []
        shown = rows[:PAGE_SIZE]
        fields = [self.opts.get_field(name) for name in self.columns]
        return page(
            request,
            "rows",
            str(self.opts.verbose_name_plural),
            opts=self.opts,
            selection=selection,
            menus=[(n, selection.choices(n), selection.values.get(n)) for n in self._menus()],
            absences=[text for name in self._menus() if (text := selection.absence(name))],
            has_dates=self.time_path,
            by_date=self._by_date,
            has_uuid=self.uuid_path,
            headings=["person", *map(heading, fields)],
            rows=[self._list_row(row, fields, selection) for row in shown],
            older=self._position(shown[-1]) if len(rows) > PAGE_SIZE else None,
        )

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        _read_only(request)
        row = self.get_object(request, object_id)
        if row is None:
            raise Http404
        person = Person.objects.filter(pk=self._person_id(row)).first()
        fields = self.details(row, person.zone if person else "UTC")
        return page(
            request,
            "row",
            str(row),
            opts=self.opts,
            original=row,
            fields=fields.items(),
            links=self.links(row).items(),
        )

    def links(self, row: Any) -> dict[str, str]:
        """By title, the addresses that a row's page leads to."""
        if self.drawn_by:
            return {"Open its page": reverse(self.drawn_by, args=[row.pk])}
        return {}

    def details(self, row: Any, zone: str) -> dict[str, str]:
        fields = [field for field in self.opts.concrete_fields if field.name not in ("digest", "contents")]
        return {heading(field): detail_cell(row, field, zone, DETAIL_TEXT) for field in fields}

    def page_of_rows(self, selection: Selection) -> list[Any]:
        rows = self.matching(selection).filter(self._older(selection))
        ordered = rows.order_by(*(f"-{key}" for key in self.keys))
        # Find the ids first. Sorting and joining whole rows would cost more than a second query.
        wanted = list(ordered.values_list("pk", flat=True)[: PAGE_SIZE + 1])
        return self._fetch(wanted)

    def matching(self, selection: Selection) -> QuerySet[Any]:
        rows = self.narrow(self.model.objects.all(), selection)
        if selection.values["q"] and self.uuid_path:
            rows = rows.filter(self.with_uuid(selection.values["q"].bytes, selection))
        return self._in_dates(rows, selection)

    def with_uuid(self, uuid: bytes, selection: Selection) -> Q:
        return Q(**{str(self.uuid_path): uuid})

    def narrow(self, rows: QuerySet[Any], selection: Selection) -> QuerySet[Any]:
        if not selection.everyone:
            rows = rows.filter(**{f"{self.person_path}__in": selection.person_ids})
        for name in self._menus():
            if selection.values[name] is not None:
                rows = rows.filter(**{f"{getattr(self, f'{name}_path')}__in": selection.ids(name)})
        return rows

    def in_span(self, start: int, end: int) -> Q:
        return Q(**{f"{self.time_path}__range": (start, end - 1)})

    def _fetch(self, wanted: list[int]) -> list[Any]:
        related = [name for name in self.columns if self.opts.get_field(name).is_relation]
        related += self.also_related
        # Named one by one, since select_related() without names follows every link.
        rows = self.model.objects.select_related(*related) if related else self.model.objects.all()
        by_pk = rows.in_bulk(wanted)
        return [by_pk[pk] for pk in wanted if pk in by_pk]

    def _in_dates(self, rows: QuerySet[Any], selection: Selection) -> QuerySet[Any]:
        if not self.time_path or not (selection.values["since"] or selection.values["until"]):
            return rows
        if self._by_date:
            return rows.filter(date__range=selection.dates)
        return rows.filter(self.in_span(*selection.span))

    def _older(self, selection: Selection) -> Q:
        key, tie = selection.values["key"], selection.values["tie"]
        if key is None or tie is None:
            return Q()
        if self._by_date:
            key = date.fromordinal(min(max(key, 1), LAST_DAY))
        first, second = self.keys
        return Q(**{f"{first}__lte": key}) & (Q(**{f"{first}__lt": key}) | Q(**{f"{second}__lt": tie}))

    def _position(self, row: Model) -> dict[str, int]:
        key, tie = (getattr(row, name) for name in self.keys)
        return {"key": key.toordinal() if self._by_date else key, "tie": tie}

    def _list_row(self, row: Model, fields: list[Any], selection: Selection) -> tuple[int, str, list[str]]:
        person = selection.people.get(self._person_id(row))
        zone = person.zone if person else selection.zone
        return row.pk, str(person or "Unknown"), [cell(row, field, zone, LIST_TEXT) for field in fields]

    def _person_id(self, row: Model) -> Any:
        return reduce(getattr, f"{self.person_path}_id".split("__"), row)

    def _menus(self) -> list[str]:
        return [name for name in ("type", "source") if getattr(self, f"{name}_path")]

    @property
    def _by_date(self) -> bool:
        return self.time_path == "date"


def _read_only(request: HttpRequest) -> None:
    require_manager(request)
    if request.method not in ("GET", "HEAD"):
        raise PermissionDenied
