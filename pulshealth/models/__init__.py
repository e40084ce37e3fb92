from pulshealth.models.alerts import Alert, AlertCursor, Channel, Delivery, Dismissal, Rule
from pulshealth.models.backups import BackupEvent

__all__ = ["Alert", "AlertCursor", "BackupEvent", "Channel", "Delivery", "Dismissal", "Rule"]
