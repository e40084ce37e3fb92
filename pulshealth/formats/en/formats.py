from django.utils.functional import lazy

from accounts.preferences import pattern

# Lazy, so that each follows the preferences of the login that is looking.
DATE_FORMAT = lazy(pattern, str)("{date}")
TIME_FORMAT = lazy(pattern, str)("{time}")
# With the zone, since the admin's own lists show times in PULS_TIME_ZONE or UTC.
DATETIME_FORMAT = lazy(pattern, str)("{date}, {time} T")
