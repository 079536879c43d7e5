import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = ()

    operations = (
        migrations.CreateModel(
            name="Room",
            fields=[
                ("code", models.CharField(max_length=12, primary_key=True, serialize=False)),
                ("format_version", models.PositiveSmallIntegerField(default=1)),
                ("secret_digest", models.CharField(max_length=64)),
                ("expires", models.DateTimeField(db_index=True)),
                ("version", models.PositiveBigIntegerField(default=1)),
                ("text_version", models.PositiveBigIntegerField(default=1)),
                ("board_version", models.PositiveBigIntegerField(default=1)),
                ("title", models.CharField(blank=True, max_length=200)),
                ("source", models.TextField()),
                ("lesson_file", models.TextField(blank=True)),
                ("lesson_key", models.CharField(blank=True, max_length=16)),
                ("view", models.JSONField(default=dict)),
                (
                    "poll",
                    models.CharField(
                        choices=[
                            ("closed", "Closed"),
                            ("asked", "Asked"),
                            ("revealed", "Revealed"),
                        ],
                        default="closed",
                        max_length=10,
                    ),
                ),
                ("poll_round", models.PositiveIntegerField(default=0)),
                ("revealed_votes", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("token_digest", models.CharField(db_index=True, max_length=64)),
                ("nickname", models.CharField(max_length=40)),
                ("seen", models.DateTimeField(null=True)),
                ("choice", models.PositiveSmallIntegerField(null=True)),
                ("poll_round", models.PositiveIntegerField(null=True)),
                (
                    "room",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participants",
                        to="workshops.room",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lesson_key", models.CharField(blank=True, max_length=16)),
                ("goals_met", models.JSONField(default=list)),
                ("source", models.TextField(blank=True)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempts",
                        to="workshops.participant",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("participant", "lesson_key"), name="one_attempt_each"
                    )
                ],
            },
        ),
    )
