from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    operations = (
        migrations.CreateModel(
            name="SharedScenario",
            fields=[
                ("id", models.CharField(max_length=52, primary_key=True, serialize=False)),
                ("source", models.TextField()),
                ("title", models.CharField(blank=True, max_length=200)),
                ("format_version", models.PositiveSmallIntegerField(default=1)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
    )
