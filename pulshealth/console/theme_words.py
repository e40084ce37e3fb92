"""Texts of other packages that our pages show, listed so that our catalogs translate them.

Nothing imports this. Each text must be exactly as that package has it.
"""

from django.utils.translation import gettext_noop

# The Unfold theme has no catalogs.
THEME = [
    # Translators: on the login page, above the name PulsHealth.
    gettext_noop("Welcome back to"),
    gettext_noop("Choose file to upload"),
    gettext_noop("Type to search"),
    gettext_noop("Filters"),
    gettext_noop("Reset filters"),
    gettext_noop("No results found"),
    gettext_noop("This page yielded into no results. Create a new item or reset your filters."),
    gettext_noop("Select all rows"),
    gettext_noop("Select record"),
    gettext_noop("Select action"),
    gettext_noop("Select action to run"),
    # Translators: the button that applies the chosen action to the selected rows.
    gettext_noop("Run"),
    # Translators: a tick in a list.
    gettext_noop("True"),
    # Translators: a cross in a list.
    gettext_noop("False"),
]

# Django's translations of these take the model's name, or the reader, to be masculine.
GENDERED = [
    gettext_noop("The {name} “{obj}” was added successfully."),
    gettext_noop("The {name} “{obj}” was added successfully. You may add another {name} below."),
    gettext_noop("The {name} “{obj}” was changed successfully."),
    gettext_noop("The {name} “{obj}” was changed successfully. You may add another {name} below."),
    gettext_noop("The {name} “{obj}” was changed successfully. You may edit it again below."),
    gettext_noop("You may edit it again below."),
    gettext_noop("The %(name)s “%(obj)s” was deleted successfully."),
    gettext_noop("%(name)s with ID “%(key)s” doesn’t exist. Perhaps it was deleted?"),
    gettext_noop(
        'Are you sure you want to delete the %(object_name)s "%(escaped_object)s"? '
        "All of the following related items will be deleted:"
    ),
    gettext_noop("Yes, I’m sure"),
    gettext_noop("Save and add another"),
]

# Django's translations of these are missing or faulty, or have other words than the glossary.
REWORDED = [
    gettext_noop(
        "Enter a valid username. This value may contain only letters, numbers, and @/./+/-/_ characters."
    ),
    gettext_noop("Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only."),
    gettext_noop("Enter the same password as before, for verification."),
    gettext_noop("Remove from sorting"),
    gettext_noop("Save and continue editing"),
    gettext_noop("No, take me back"),
    gettext_noop(
        "Please enter your old password, for security’s sake, and then enter your new password twice "
        "so we can verify you typed it in correctly."
    ),
]
