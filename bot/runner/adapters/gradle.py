"""Gradle, read through the JUnit XML that its test tasks write."""

from collections.abc import Collection

from bot.runner.adapters.base import Test
from bot.runner.adapters.junit import JUnit


class Gradle(JUnit):
    manifests = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")

    def default_command(self, tests: Collection[Test] | None) -> list[str]:
        """A daemon would outlive the run, and the build cache would hand back an earlier run's reports."""
        options = ("--continue", "--no-daemon", "--no-build-cache", "--console=plain")
        return [*self.wrapper_or("gradlew", "gradle"), *options, "test"]
