from django.apps import AppConfig


class PulsHealthConfig(AppConfig):
    name = "pulshealth"

    def ready(self) -> None:
        from pulshealth import formats

        formats.install()
