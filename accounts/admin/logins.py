"""Logins and the history of what they did, for admins only."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm

from accounts.admin.scope import AdminsOnly

admin.site.unregister([User, Group])


@admin.register(User)
class LoginAdmin(UserAdmin, ModelAdmin):
    """Only a superuser gets in here, because no login is given Django's per-model permissions."""

    form = UserChangeForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm
    list_display = ["username", "role", "is_active", "last_login"]
    list_select_related = ["person"]
    list_filter = []
    search_fields = []
    fieldsets = [(None, {"fields": ["username", "password", "is_active", "is_superuser"]})]
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2", "is_superuser"]})]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return False

    def role(self, user: User) -> str:
        person = getattr(user, "person", None)
        return "Admin" if user.is_superuser else f"Member: {person}" if person else "Sees nothing"

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True
        super().save_model(request, obj, form, change)


@admin.register(LogEntry)
class HistoryAdmin(AdminsOnly):
    list_display = ["action_time", "user", "subject", "what"]
    list_display_links = None
    list_select_related = ["user"]
    fields = ["action_time", "user", "object_repr"]

    def subject(self, entry: LogEntry) -> str:
        return entry.object_repr

    def what(self, entry: LogEntry) -> str:
        return entry.get_change_message() or entry.get_action_flag_display()
