from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext, gettext_lazy, pgettext_lazy
from unfold.widgets import UnfoldAdminIntegerFieldWidget, UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from accounts.access import allowed_people, manages_anyone
from accounts.admin.fields import DayField
from accounts.admin.scope import ScopedAdmin
from accounts.models import Person
from accounts.people import name_is_taken, next_user_id
from accounts.zones import zone_names

_SEXES = {
    "female": pgettext_lazy("sex", "female"),
    "male": pgettext_lazy("sex", "male"),
    "other": pgettext_lazy("sex", "other"),
}


def zone_choices() -> list[tuple[str, str]]:
    default = settings.PULS_TIME_ZONE or gettext("From the phone, at its next sync")
    return [("", default), *((name, name.replace("_", " ")) for name in sorted(zone_names()))]


def warn_if_taken(form: forms.BaseForm, name: str) -> None:
    """Refuses a name that somebody has, but only once. The form needs a hidden field `taken_name`."""
    if name_is_taken(name) and form.data.get("taken_name") != name:
        form.data = {**dict(form.data.items()), "taken_name": name}
        text = gettext(
            "There is already a person called %(name)s. To add another of that name, send this form again."
        )
        raise forms.ValidationError(text % {"name": name})


class PersonForm(forms.ModelForm):
    label = forms.CharField(
        label=gettext_lazy("Name"), max_length=100, required=False, widget=UnfoldAdminTextInputWidget
    )
    time_zone = forms.ChoiceField(
        label=gettext_lazy("Time zone"),
        choices=zone_choices,
        required=False,
        widget=UnfoldAdminSelectWidget,
        help_text=gettext_lazy(
            "Days begin at midnight here. Changing it recalculates this person's daily values."
        ),
    )
    born = DayField(
        label=gettext_lazy("Date of birth"),
        required=False,
        help_text=gettext_lazy("If empty, the one from the phone is used."),
    )
    max_heart_rate = forms.IntegerField(
        label=gettext_lazy("Maximum heart rate"),
        required=False,
        min_value=100,
        max_value=250,
        widget=UnfoldAdminIntegerFieldWidget,
        help_text=gettext_lazy("For the zones of workouts. If empty, it is estimated from the age."),
    )

    def clean_born(self) -> Any:
        if (born := self.cleaned_data["born"]) and born > timezone.now().date():
            raise forms.ValidationError(gettext("That is in the future."))
        return born


class NewPersonForm(PersonForm):
    label = forms.CharField(label=gettext_lazy("Name"), max_length=100, widget=UnfoldAdminTextInputWidget)
    uuid = forms.UUIDField(
        label=gettext_lazy("User ID"),
        required=False,
        widget=UnfoldAdminTextInputWidget,
        help_text=gettext_lazy(
            "Leave this empty, unless the phone already syncs under an ID that you want to keep."
        ),
    )

    taken_name = forms.CharField(label="", required=False, widget=forms.HiddenInput)

    def clean_label(self) -> str:
        warn_if_taken(self, self.cleaned_data["label"])
        return self.cleaned_data["label"]

    def clean_uuid(self) -> Any:
        return self.cleaned_data["uuid"] or next_user_id()


@admin.register(Person)
class PersonAdmin(ScopedAdmin):
    list_display = ["person", "uuid", "zone", "last_sync", "login", "charts"]
    list_select_related = ["login"]
    change_form_outer_before_template = "console/parts/tabs.html"
    change_form_after_template = "console/parts/person_actions.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Person]:
        return allowed_people(request.user)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return manages_anyone(request.user)

    def get_form(self, request: HttpRequest, obj: Person | None = None, **kwargs: Any) -> Any:
        return super().get_form(request, obj, **kwargs | {"form": PersonForm if obj else NewPersonForm})

    def get_readonly_fields(self, request: HttpRequest, obj: Person | None = None) -> list[str]:
        return ["uuid", "name", "email", "sex", "created_at", "last_sync"] if obj else []

    def get_fields(self, request: HttpRequest, obj: Person | None = None) -> list[str]:
        return [
            "label",
            "time_zone",
            "born",
            "max_heart_rate",
            *(self.get_readonly_fields(request, obj) or ["uuid", "taken_name"]),
        ]

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context.update(person=context["original"], tab="settings")
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Person, form: Any, change: bool) -> None:
        # Save only the edited fields: a sync may have changed the others since the row was read.
        obj.save(update_fields=form.changed_data if change else None)

    def response_add(self, request: HttpRequest, obj: Person, *args: Any) -> HttpResponse:
        if "_addanother" in request.POST or "_continue" in request.POST:
            return super().response_add(request, obj, *args)
        self.message_user(request, gettext("%(person)s was added. Now pair their phone.") % {"person": obj})
        return redirect(f"{reverse('admin:pair')}?person={obj.pk}")

    @admin.display(description=gettext_lazy("Person"))
    def person(self, person: Person) -> str:
        return str(person)

    @admin.display(description=pgettext_lazy("time zone", "Zone"))
    def zone(self, person: Person) -> str:
        return person.zone

    @admin.display(description=gettext_lazy("biological sex"))
    def sex(self, person: Person) -> str:
        return str(_SEXES.get(person.biological_sex or "", "-"))

    @admin.display(description=gettext_lazy("Charts"))
    def charts(self, person: Person) -> str:
        url = reverse("admin:person", args=[person.pk])
        return format_html('<a class="ph-link" href="{}">{}</a>', url, gettext("Charts"))
