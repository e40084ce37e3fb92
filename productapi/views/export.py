from django.http import StreamingHttpResponse
from rest_framework.serializers import CharField

from accounts.refusals import Refusal
from productapi.datasets import DATASETS
from productapi.downloads import dataset_download
from productapi.endpoint import endpoint
from productapi.formats.tables import FORMATS
from productapi.parameters import Choice, Query, one_type, time_range, type_list
from productapi.transfers import long_transfer


@long_transfer
@endpoint(
    "exportDataset",
    "Export",
    ["text/csv", "application/x-ndjson"],
    format=Choice(list(FORMATS)),
    dataset=Choice(list(DATASETS)),
    **time_range(required=False),
    types=type_list(required=False),
    type=one_type(required=False),
    activityType=CharField(required=False, help_text="For `workouts`: only this activity."),
)
def export(query: Query) -> StreamingHttpResponse:
    """Download a dataset.

    The whole range as one file. `all_samples` (of `type` and `types`, or of all), `blood_pressure` and
    `medications` take any range, or none. The others need one: up to 31 days for `samples`, which also
    needs `type`, and 366 days for the rest. `daily_metrics` needs `types`. Two downloads run at once. One
    that fails, takes 30 minutes or is not read for a minute is disconnected without its last chunk.
    """
    if most_days := DATASETS[query["dataset"]].most_days:
        for edge in ("start", "end"):
            if query[edge] is None:
                raise Refusal(400, f"{edge} is required")
        query.limit_range(most_days)
    return dataset_download(query)
