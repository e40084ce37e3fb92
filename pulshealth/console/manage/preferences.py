"""The page on which a login chooses its language, units, clock, date order and first page."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import translation
from django.utils.translation import gettext, gettext_lazy
from unfold.widgets import UnfoldAdminSelectWidget

from accounts import preferences
from accounts.access import Access, allowed_people
from accounts.admin.scope import page
from accounts.models import Preferences

FIELDS = ["language", "system", "weight", "glucose", "energy", "clock", "date_order", "starts_on"]


class PreferencesForm(forms.ModelForm):
    # A page that was opened before an upgrade sends none.
    language = forms.ChoiceField(
        label=gettext_lazy("Language"),
        choices=lambda: settings.LANGUAGES,
        required=False,
        widget=UnfoldAdminSelectWidget,
    )

    class Meta:
        model = Preferences
        fields = FIELDS
        widgets = dict.fromkeys(FIELDS, UnfoldAdminSelectWidget)

    def clean_language(self) -> str:
        return self.cleaned_data["language"] or self.instance.language


def edit(request: HttpRequest) -> HttpResponse:
    form = PreferencesForm(request.POST or None, instance=preferences.of_request(request))
    form.fields["starts_on"] = forms.ModelChoiceField(
        allowed_people(request.user, Access.VIEW),
        required=False,
        label=gettext("Start on the Today page of"),
        empty_label=gettext("Nobody: start on Home"),
        help_text=gettext("A device that opens that page stays logged in for a year after its last visit."),
        widget=UnfoldAdminSelectWidget,
    )
    if not form.is_valid():
        return page(request, "preferences", gettext("Language and units"), form=form)
    with transaction.atomic():
        Preferences.objects.update_or_create(login_id=request.user.pk, defaults=form.cleaned_data)
    with translation.override(form.cleaned_data["language"]):
        messages.success(request, gettext("Saved."))
    return redirect("admin:preferences")
