from collections.abc import Callable
from typing import Any

from django.urls import path

from accounts.admin.welcome import welcome


def patterns(guarded: Callable[..., Any]) -> list[Any]:
    return [path("welcome/", welcome, name="welcome")]
