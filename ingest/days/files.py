"""Which imported files have a stored sample. A later export repeats most of an earlier one."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property

from ingest.models import HeldRange, Import


class Files:
    """For one person, within one transaction or request. A file is known by its `Import.file_key`."""

    def __init__(self, person_id: int) -> None:
        self.person_id = person_id

    @cached_property
    def imports(self) -> dict[int, Import]:
        of_files = Import.objects.filter(person=self.person_id, sender=None)
        return of_files.only("exported_us", "created_at", "file_kind", "from_takeout").in_bulk()

    def is_one_file(self, import_ids: Collection[int]) -> bool:
        """Whether one file has all the rows that these imports added. A takeout is made of several."""
        if len(import_ids) != 1:
            return not import_ids
        (import_id,) = import_ids
        return import_id not in self.imports or not self.imports[import_id].is_takeout

    def of(self, added_by: Mapping[int, int]) -> dict[int, frozenset[int]]:
        """The keys of the files that have each sample, given the import that added it. Both are by id."""
        files: dict[int, set[int]] = defaultdict(set)
        held_by_adder = set()
        ids_by_import = defaultdict(list)
        for sample_id in sorted(added_by):
            ids_by_import[added_by[sample_id]].append(sample_id)
        # One import at a time, since its ids lie close together.
        for import_id, ids in ids_by_import.items():
            for holder_id, key, first, last in self._holds_near(ids):
                held = ids[bisect_left(ids, first) : bisect_right(ids, last)]
                for sample_id in held:
                    files[sample_id].add(self._key(holder_id) if key is None else key)
                if holder_id == import_id:
                    held_by_adder.update(held)
        for sample_id in added_by.keys() - held_by_adder:
            files[sample_id].add(self._key(added_by[sample_id]))
        return {sample_id: frozenset(keys) for sample_id, keys in files.items()}

    def where_several(self, added_by: Mapping[int, int]) -> dict[int, frozenset[int]]:
        """Like `of`, but empty if one file has them all, which needs no look-up."""
        return {} if self.is_one_file(set(added_by.values())) else self.of(added_by)

    def _holds_near(self, ids: list[int]) -> list[tuple[int, int | None, int, int]]:
        holds = HeldRange.objects.filter(
            person=self.person_id, table=HeldRange.Table.SAMPLE, last_id__gte=ids[0], first_id__lte=ids[-1]
        )
        return list(holds.values_list("held_by", "file_key", "first_id", "last_id"))

    def _key(self, import_id: int) -> int:
        """An import that has begun since the others were read has no key yet."""
        return self.imports[import_id].file_key if import_id in self.imports else -import_id
