from django.urls import path

from playground.workshops import api, pages

urlpatterns = [
    path("gallery/", pages.gallery, name="gallery"),
    path("lessons/<slug:id>/", pages.lesson, name="lesson"),
    path("lessons/<slug:id>/raw.yaml", pages.lesson_file),
    path("r/", pages.join, name="join"),
    path("r/<slug:code>/", pages.room, name="room"),
    path("api/v1/lessons/", api.LessonList.as_view()),
    path("api/v1/lessons/<slug:id>/check/", api.LessonCheck.as_view()),
    path("_/lesson/check/", api.PageCheck.as_view()),
    path("_/lesson/preview/", api.Preview.as_view()),
    path("_/rooms/", api.NewRoom.as_view()),
    path("_/rooms/scrub-preview/", api.ScrubPreview.as_view()),
    path("_/rooms/<slug:code>/qr.svg", pages.qr_code),
]
