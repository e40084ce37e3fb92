from pulshealth.models.alerts import (
    Alert,
    AlertCursor,
    Channel,
    Delivery,
    Dismissal,
    Relay,
    Rule,
    Subscription,
)
from pulshealth.models.backups import BackupEvent

__all__ = [
    "Alert",
    "AlertCursor",
    "BackupEvent",
    "Channel",
    "Delivery",
    "Dismissal",
    "Relay",
    "Rule",
    "Subscription",
]
