# With the zone, since the admin's own lists show times in PULS_TIME_ZONE or UTC.
DATETIME_FORMAT = "j M Y, H:i T"
