from django.urls import path

from productapi.views import analysis, days, discovery, export, heart_and_doses, people, samples, workouts

urlpatterns = [
    path("", discovery.index),
    path("docs", discovery.docs, name="docs"),
    path("openapi.json", discovery.openapi, name="openapi"),
    path("healthz", discovery.healthz, name="healthz"),
    path("v1/users", people.users),
    path("v1/profile", people.profile),
    path("v1/catalog/types", samples.catalog),
    path("v1/metrics/latest", samples.latest),
    path("v1/metrics/daily", days.daily_metrics),
    path("v1/metrics/buckets", analysis.metric_buckets),
    path("v1/trends", analysis.trend_list),
    path("v1/changes", analysis.change_page),
    path("v1/blood-pressure", analysis.blood_pressure),
    path("v1/activity/summary", days.activity),
    path("v1/workouts", workouts.workout_page),
    path("v1/workouts/<str:uuid>", workouts.workout),
    path("v1/workouts/<str:uuid>/series", workouts.series),
    path("v1/workouts/<str:uuid>/route", workouts.route),
    path("v1/sleep/daily", days.sleep_nights),
    path("v1/samples", samples.sample_page),
    path("v1/aggregates", samples.aggregate_page),
    path("v1/state-of-mind", days.state_of_mind),
    path("v1/ecg", heart_and_doses.ecgs),
    path("v1/ecg/<str:uuid>", heart_and_doses.ecg),
    path("v1/heartbeats", heart_and_doses.heartbeats),
    path("v1/medications", heart_and_doses.medications),
    path("v1/summary", people.recent_summary),
    path("v1/export", export.export),
]
