"""Made-up FHIR resources, and exports that hold them."""

import json
from uuid import uuid4

from tests.support import exports as x


def lab(id="1", name="Potassium", loinc="2823-3", value=4.2, unit="mmol/L", **fields):
    return {
        "resourceType": "Observation",
        "id": id,
        "status": "final",
        "code": {"text": name, "coding": [{"system": "http://loinc.org", "code": loinc}]},
        "effectiveDateTime": "2024-06-10",
        "valueQuantity": {"value": value, "unit": unit},
        **fields,
    }


def import_records(person, folder, *resources, source="Made-up clinic", exported=None):
    """Each time under new file names, as Apple does. A resource that is no dict is written as it is."""
    files = {
        f"clinical-records/Resource-{uuid4()}.json": json.dumps(one) if isinstance(one, dict) else one
        for one in resources
    }
    index = [x.tag("ClinicalRecord", sourceName=source, resourceFilePath=f"/{name}") for name in files]
    date = [x.tag("ExportDate", value=f"{exported} 00:00:00 +0000")] if exported else []
    return x.import_path(person, x.export_zip(folder, x.xml(*date, *index), files=files))
