"""The page on which a login chooses its units, clock and date order."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.widgets import UnfoldAdminSelectWidget

from accounts import preferences
from accounts.admin.scope import page
from accounts.models import Preferences

FIELDS = ["system", "weight", "glucose", "energy", "clock", "date_order"]


class PreferencesForm(forms.ModelForm):
    class Meta:
        model = Preferences
        fields = FIELDS
        widgets = dict.fromkeys(FIELDS, UnfoldAdminSelectWidget)


def edit(request: HttpRequest) -> HttpResponse:
    form = PreferencesForm(request.POST or None, instance=preferences.of_request(request))
    if not form.is_valid():
        return page(request, "preferences", "Units and formats", form=form)
    with transaction.atomic():
        Preferences.objects.update_or_create(login_id=request.user.pk, defaults=form.cleaned_data)
    messages.success(request, "Saved.")
    return redirect("admin:preferences")
