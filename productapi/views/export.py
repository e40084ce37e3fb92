from django.http import StreamingHttpResponse
from rest_framework.serializers import CharField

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
    **time_range(),
    types=type_list(required=False),
    type=one_type(required=False),
    activityType=CharField(required=False, help_text="For `workouts`: only this activity."),
)
def export(query: Query) -> StreamingHttpResponse:
    """Download a dataset.

    The whole range as one file: up to 31 days of `samples`, which needs `type`, or 366 days of the
    others. `daily_metrics` needs `types`. Two downloads run at once. One that fails, takes 30 minutes
    or is not read for a minute is cut off without its last chunk.
    """
    query.limit_range(DATASETS[query["dataset"]].most_days)
    return dataset_download(query)
